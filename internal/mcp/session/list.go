package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// maxPages and maxListSize stop a list that never ends.
const (
	maxPages    = 10_000
	maxListSize = 256 << 20
)

// A List is one of the four things that a server lists.
type List struct {
	Method string
	// Key holds the items in the result.
	Key        string
	Capability string
}

// The lists.
var (
	Tools             = List{"tools/list", "tools", "tools"}
	Prompts           = List{"prompts/list", "prompts", "prompts"}
	Resources         = List{"resources/list", "resources", "resources"}
	ResourceTemplates = List{"resources/templates/list", "resourceTemplates", "resources"}
)

// A Listing is every page of a list.
type Listing struct {
	Items   []catalog.Item
	Pages   []*wire.Reply
	Latency time.Duration
	// Refusal is the JSON-RPC error that a page was answered with, if any.
	Refusal *wire.Error
	// missingCapability is set if the refusal is because our client lacks a capability.
	missingCapability error
}

// List follows a list through every page. With an error it still returns the
// pages that it read, unless they are too large.
func (s *Session) List(ctx context.Context, list List) (*Listing, error) {
	if list == Tools {
		s.mu.Lock()
		s.toolsChanged = false
		s.mu.Unlock()
	}
	listing, seen, size := &Listing{}, map[string]bool{}, 0
	var params map[string]any
	for {
		page, err := s.Call(ctx, s.Request(list.Method, params))
		if err != nil {
			return listing, err
		}
		listing.Pages = append(listing.Pages, page)
		listing.Latency += page.Latency
		listing.Refusal = page.Failure()
		if listing.Refusal != nil {
			listing.missingCapability = s.MissingCapability(list.Method, listing.Refusal)
			return listing, nil //nolint:nilerr // A JSON-RPC error is a reply.
		}
		if page.Result() == nil {
			return listing, Unreadable(page)
		}

		size += page.Footprint()
		if size > maxListSize {
			// Drop the pages, so that the caller does not hold that much memory.
			return &Listing{}, tooLarge(list, len(listing.Pages))
		}
		cursor, more := page.Result()["nextCursor"].(string)
		if more && seen[cursor] {
			return listing, endless(list, "the cursor "+jsonvalue.Show(cursor)+" came a second time")
		}
		listing.Items = append(listing.Items, catalog.Items(jsonvalue.Array(page.Result(), list.Key))...)
		// Only the modern revisions say that an empty cursor is a real one.
		if !more || cursor == "" && !s.Revision.Modern() {
			return listing, nil
		}
		if len(listing.Pages) == maxPages {
			return listing, endless(list, fmt.Sprintf("there were more than the limit of %d", maxPages))
		}
		seen[cursor], params = true, map[string]any{"cursor": cursor}
	}
}

func endless(list List, why string) error {
	return &Failure{Finding: EndlessRule.Newf("The pages of %s never end: %s", list.Method, why)}
}

func tooLarge(list List, pages int) error {
	f := replyRule.Newf("The reply to %s is too large: %s took more than the limit of %d MiB of memory", list.Method, printable.Count(pages, "page"), maxListSize>>20)
	return &Failure{Finding: f, Cause: wire.ErrTooLarge}
}

// ToolsChanged reports whether the server has announced a change to its tools
// since they were last listed.
func (s *Session) ToolsChanged() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.toolsChanged
}

// Catalog lists all that the server declares, or fails, since a check on a
// part of it could pass wrongly.
func (s *Session) Catalog(ctx context.Context) (*catalog.Catalog, error) {
	c := &catalog.Catalog{Server: s.Identity.Info, Capabilities: s.Identity.Capabilities, Instructions: s.Identity.Instructions}
	for _, part := range []struct {
		list  List
		items *[]catalog.Item
	}{{Tools, &c.Tools}, {Prompts, &c.Prompts}, {Resources, &c.Resources}, {ResourceTemplates, &c.ResourceTemplates}} {
		// Hosts ask for tools whether or not they are declared.
		declared := s.Identity.Declares(part.list.Capability)
		if !declared && part.list != Tools {
			continue
		}
		listing, err := s.List(ctx, part.list)
		if !declared && len(listing.Items) == 0 && (err == nil || Is(err, RejectedRule)) {
			continue
		}
		if err != nil {
			return nil, err
		}
		// A server may have resources and no templates, or the reverse.
		optional := part.list.Capability == "resources" && len(listing.Pages) == 1
		if refusal := listing.Refusal; refusal != nil && (!optional || refusal.Code != wire.CodeNoMethod) {
			return nil, &Failure{Finding: listing.Refused(part.list), Cause: refusal}
		}
		*part.items = listing.Items
	}
	return c, nil
}

// Refused is the finding for a listing that has a Refusal.
func (l *Listing) Refused(list List) finding.Finding {
	if failure, ok := errors.AsType[*Failure](l.missingCapability); ok {
		return failure.Finding
	}
	return listRule.Newf("MCP server answered %s with an error", list.Method).With(l.Refusal.Error())
}
