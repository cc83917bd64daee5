// Package inspect asks a server what it is and what it offers. It calls no tool.
package inspect

import (
	"context"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/host"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog/credentials"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/spec"
)

// timeout bounds a handshake at a URL, and each request after it.
const timeout = 30 * time.Second

// A Survey is what a server said of itself, with every secret masked.
type Survey struct {
	Server    map[string]any `json:"server"`
	Transport string         `json:"transport"`
	// Protocol is the revision on which the rest was read, and Revisions are
	// all that the server accepts, oldest first.
	Protocol          string         `json:"protocol"`
	Revisions         []string       `json:"revisions"`
	Capabilities      map[string]any `json:"capabilities"`
	Instructions      string         `json:"instructions,omitempty"`
	Tools             []catalog.Item `json:"tools"`
	Resources         []catalog.Item `json:"resources"`
	ResourceTemplates []catalog.Item `json:"resourceTemplates"`
	Prompts           []catalog.Item `json:"prompts"`
}

// Name is the name that the server gave, or empty.
func (s *Survey) Name() string { return jsonvalue.String(s.Server, "name") }

// A Failure is why a server could not be surveyed. It holds no secret.
type Failure string

func (f Failure) Error() string { return string(f) }

// Options say how to survey.
type Options struct {
	// Target names the server.
	Target spec.Options
	// Secrets are masked, beside those that the target shows to be so.
	Secrets []string
	// OnlyNewest leaves the older revisions out of the survey, as each costs a start of the server.
	OnlyNewest bool
	// PublicOnly refuses loopback, private and link-local addresses.
	PublicOnly bool
	// Abort, once closed, kills the server instead of waiting for it.
	Abort <-chan struct{}
}

// Take surveys a server. Its error is a Failure, or spec.Mistakes for a bad target.
func Take(ctx context.Context, options Options) (*Survey, error) {
	suites, err := spec.Parse("", []byte("tests: [{name: survey, tier: handshake}]"), options.Target)
	if err != nil {
		return nil, err
	}
	return Of(ctx, suites[0], options)
}

// Of surveys the server of a suite, in place of the options' Target. Its error is a Failure.
func Of(ctx context.Context, loaded *spec.Suite, options Options) (*Survey, error) {
	s := *suite.Of(loaded)
	s.Secrets = &secret.Masker{}
	s.Secrets.Merge(suite.Of(loaded).Secrets)
	for _, value := range options.Secrets {
		s.Secrets.Add(value)
	}
	pool := host.NewPool(ctx, &s, s.Profiles[0], &host.Options{PublicOnly: options.PublicOnly, Abort: options.Abort})
	defer pool.Close()
	lease := pool.Lease(host.Want{Test: &suite.Test{Settings: s.Own.Defaults}, Part: s.Own}, &finding.Set{}).WithoutSetup()
	defer lease.Release()

	var survey *Survey
	err := lease.Probe(ctx, func(server session.Server) (err error) {
		survey, err = take(ctx, server, s.Secrets, options.OnlyNewest)
		return err
	})
	if err != nil {
		return nil, NewFailure(s.Secrets, step.Explain(err, yamltree.Pos{})[0])
	}
	return survey, nil
}

func take(ctx context.Context, server session.Server, secrets *secret.Masker, onlyNewest bool) (*Survey, error) {
	limit := timeout
	if server.Transport == session.Stdio {
		limit += server.StartTimeout
	}
	opening, cancel := session.WithTimeout(ctx, limit)
	defer cancel()
	s, err := session.Open(opening, server, revision.Newest, session.Client{})
	if err != nil {
		return nil, err
	}
	s.Limits = &session.Limits{Timeout: timeout}
	c, err := s.Catalog(ctx)
	s.Discard(ctx)
	if err != nil {
		return nil, err
	}

	offered := []revision.Revision{s.Revision}
	if !onlyNewest {
		// One at a time, as a server may hold a lock or a port.
		probing, cancel := session.WithTimeout(ctx, limit*time.Duration(len(revision.All())))
		defer cancel()
		offered = session.Offered(probing, server, s.Revision, 1)
	}

	credentials.Mask(c, secrets)
	// Init saves these, so a password that is an ordinary word must not rewrite them.
	object := func(declared map[string]any) map[string]any {
		return jsonvalue.Object(secret.Rewrite(declared, secrets.RedactUnnamed))
	}
	items := func(declared []catalog.Item) []catalog.Item {
		masked := make([]catalog.Item, len(declared))
		for i, item := range declared {
			masked[i] = object(item)
		}
		return masked
	}
	return &Survey{
		Server: object(c.Server), Capabilities: object(c.Capabilities), Instructions: secrets.RedactUnnamed("", c.Instructions),
		Transport: string(s.Transport), Protocol: string(s.Revision), Revisions: revision.Strings(offered),
		Tools: items(c.Tools), Resources: items(c.Resources), ResourceTemplates: items(c.ResourceTemplates), Prompts: items(c.Prompts),
	}, nil
}

// NewFailure words findings for a terminal.
func NewFailure(secrets *secret.Masker, findings ...finding.Finding) Failure {
	// Masking comes first, and then no line of the server's can pass for one of ours.
	show := func(text string) string { return strings.ReplaceAll(secrets.Mask(text), "\n", `\n`) }
	var lines []string
	for _, f := range findings {
		lines = append(lines, show(f.Message)+"  ["+f.ID+"]")
		for _, detail := range f.Details {
			lines = append(lines, "  "+show(detail))
		}
		if len(f.Stderr) > 0 {
			lines = append(lines, "  the server's last lines on stderr:")
		}
		for _, line := range f.Stderr {
			lines = append(lines, "  | "+show(line))
		}
	}
	return Failure(strings.Join(lines, "\n"))
}
