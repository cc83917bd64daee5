package exercise

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
)

// MakeSafe makes generated arguments safe to send: an address is our listener's,
// a path that may be written to lies in tmpdir, and a delay is short. It drops
// an optional argument that cannot be made safe, and names a required one.
func (r *Run) MakeSafe(t *Tool, values map[string]any) (safe map[string]any, unsafe []string) {
	c := &sanitizer{Run: r, tool: t}
	return c.object(t.Input, values), c.unsafe
}

type sanitizer struct {
	*Run
	tool   *Tool
	unsafe []string
}

func (c *sanitizer) object(s arguments.Schema, values map[string]any) map[string]any {
	roles := map[string]Role{}
	var hasHost, hasPort bool
	for _, name := range s.Properties() {
		roles[name] = c.tool.RoleOf(s.Property(name))
		hasHost, hasPort = hasHost || roles[name] == Host, hasPort || roles[name] == Port
	}
	safe := map[string]any{}
	for _, name := range slices.Concat(s.Properties(), jsonvalue.Keys(values)) {
		property := s.Property(name)
		value, present := values[name]
		required := slices.Contains(s.Required(), name)
		// If these were left out, the server would use its own default address, path or delay.
		isAddressPart := hasHost && hasPort && (roles[name] == Host || roles[name] == Port)
		fallsBack := !required && (isAddressPart || property.Default() != nil && needsSafeValue(roles[name]))
		if _, done := safe[name]; done || !present && !fallsBack {
			continue
		}
		if !present {
			value, _ = property.Example()
		}
		value, ok := c.value(property, value)
		switch {
		case ok && roles[name] == Host && hasPort:
			safe[name] = jsonvalue.ReplaceAll(value, c.listener.address, loopback)
		case ok && (roles[name] != Port || hasHost):
			safe[name] = value
		case (required || fallsBack && roles[name] != Port) && !slices.Contains(c.unsafe, name):
			c.unsafe = append(c.unsafe, name)
		}
	}
	return safe
}

func needsSafeValue(role Role) bool { return role != Plain && role != Path }

func (c *sanitizer) value(s arguments.Schema, value any) (any, bool) {
	role := c.tool.RoleOf(s)
	text, isText := value.(string)
	switch {
	case role == Process:
		return nil, false
	case role == Delay:
		return shortDelay(s, value), true
	case role == Port:
		listener := c.Listener()
		if listener == nil {
			return nil, false
		}
		port := strings.TrimPrefix(listener.address, loopback+":")
		if s.Type() == "string" {
			return port, true
		}
		return json.Number(port), true
	case isText:
		return c.text(role, text)
	case needsSafeValue(role):
		// Keep the type wrong, but make the value safe for a server that converts it to text.
		text, ok := c.text(role, arguments.Word)
		return []any{text}, ok
	}
	switch value := value.(type) {
	case map[string]any:
		return c.object(s, value), true
	case []any:
		safe := make([]any, len(value))
		for i, element := range value {
			var ok bool
			if safe[i], ok = c.value(s.Item(i), element); !ok {
				return nil, false
			}
		}
		return safe, true
	}
	return value, true
}

func (c *sanitizer) text(role Role, text string) (string, bool) {
	if role == URL || role == Host || strings.Contains(text, "://") {
		listener := c.Listener()
		switch {
		case listener == nil:
			return "", false
		case role == Host:
			return listener.address, true
		case strings.HasPrefix(text, listener.URL("")):
			return text, true
		case strings.Contains(text, "://"):
			text = arguments.Word
		}
		return listener.URL(url.PathEscape(text)), true
	}
	leavesFolder := filepath.IsAbs(text) || strings.HasPrefix(text, "/") || strings.HasPrefix(text, "~") || strings.Contains(text, "..")
	inTmpdir := (text == Tmpdir || strings.HasPrefix(text, Tmpdir+"/")) && !strings.Contains(text, "..")
	if inTmpdir || role != Destination && (c.tool.Effect == Reads || !leavesFolder) {
		return text, true
	}
	// The tool's name is in the path, so that one tool's file cannot clash with another's folder.
	flat := strings.NewReplacer("/", "_", `\`, "_", "..", "_").Replace(text)
	return fmt.Sprintf("%s-%08x-%s", Scratch, crc32.ChecksumIEEE([]byte(c.tool.Name())), flat), true
}

// shortDelay replaces a positive delay with a short one.
func shortDelay(s arguments.Schema, value any) any {
	if n, ok := value.(json.Number); !ok || jsonvalue.CompareNumbers(n, "0") <= 0 {
		return value
	}
	// A timeout is a limit, and a short one would make the tool fail.
	if limit := s.Default(); arguments.HasWord(s.Name, "timeout") && limit != nil {
		return limit
	}
	for _, short := range []json.Number{"0.05", "1"} {
		if s.Fits(short) {
			return short
		}
	}
	return s.Smallest()
}
