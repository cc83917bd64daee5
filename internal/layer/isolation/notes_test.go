package isolation_test

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type note struct {
	ID     int    `json:"id"`
	Owner  string `json:"owner"`
	Title  string `json:"title"`
	Text   string `json:"text"`
	Status string `json:"status"`
	Reads  int    `json:"reads,omitempty"`
	Now    int64  `json:"now,omitempty"`
}

// notes is a server of several users' notes. It is sound, apart from its traits.
type notes struct {
	traits []string
	// file, if set, shares the notes between processes.
	file string

	mu       sync.Mutex
	all      []*note
	searches map[string][]string
	calls    []string
	servers  []*mcp.Server
}

func newNotes(traits string) *notes {
	n := &notes{traits: strings.Fields(traits), searches: map[string][]string{}}
	for id := 1; id <= 8; id++ {
		n.all = append(n.all, &note{ID: id, Owner: []string{"ann", "bob"}[id%2], Title: "old", Text: "an old note", Status: "open"})
	}
	return n
}

func (n *notes) has(trait string) bool { return slices.Contains(n.traits, trait) }

// visible lists a user's notes, or everyone's if the server has the fault.
func (n *notes) visible(user, fault string) []*note {
	return slices.DeleteFunc(slices.Clone(n.all), func(x *note) bool { return x.Owner != user && !n.has(fault) })
}

func (n *notes) find(user, fault string, id any) (*note, error) {
	for _, x := range n.visible(user, fault) {
		if strconv.Itoa(x.ID) == fmt.Sprint(id) {
			return x, nil
		}
	}
	if n.has("says-unauthorized") {
		return nil, errors.New("Unauthorized")
	}
	return nil, fmt.Errorf("no note %v", id)
}

// disguise is the text of a note as another user is shown it.
func (n *notes) disguise(user string, x *note) note {
	shown := *x
	encodings := map[string]string{
		"upper": strings.ToUpper(x.Text), "base64": "cursor_" + base64.URLEncoding.EncodeToString([]byte("a"+x.Text)),
		"hex": hex.EncodeToString([]byte(x.Text)), "percent": strings.ReplaceAll(url.QueryEscape(x.Text), "-", "%2D"), "preview": x.Text[:min(len(x.Text), 30)],
	}
	for trait, text := range encodings {
		if n.has(trait) && x.Owner != user {
			shown.Text = text
		}
	}
	return shown
}

type handler func(ctx context.Context, r *mcp.CallToolRequest, in map[string]any) (any, error)

func (n *notes) server(user string) *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1"}, &mcp.ServerOptions{CompletionHandler: n.complete(user)})
	n.mu.Lock()
	n.servers = append(n.servers, s)
	n.mu.Unlock()
	add := func(name, required, properties string, readOnly bool, h handler) {
		schema := json.RawMessage(`{"type":"object","required":[` + required + `],"properties":{` + properties + `}}`)
		tool := &mcp.Tool{Name: name, InputSchema: schema}
		if readOnly && !n.has("unmarked") {
			tool.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
		}
		s.AddTool(tool, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return n.call(ctx, user, r, h)
		})
	}
	const id, text, title = `"id":{"type":"integer"}`, `"text":{"type":"string"}`, `"title":{"type":"string"}`
	add("create_note", `"text"`, text+","+title, false, n.create(user))
	add("get_note", `"id"`, id, true, n.get(user))
	add("search_notes", `"query"`, `"query":{"type":"string"}`, true, n.search(user))
	add("list_notes", "", `"tenant":{"type":"string"},"scope":{"enum":["mine","all"]}`, true, n.list(user))
	add("update_note", `"id"`, id+","+text, false, n.change(user, "update", func(x *note, in map[string]any) {
		if text, ok := in["text"].(string); ok {
			x.Text = text
		}
	}))
	add("close_note", `"id"`, id, false, n.change(user, "close", func(x *note, _ map[string]any) { x.Status = "closed" }))
	add("copy_note", `"id"`, id, false, n.change(user, "copy", func(x *note, _ map[string]any) {
		n.all = append(n.all, &note{ID: 100 + len(n.all), Owner: user, Text: x.Text})
	}))
	add("delete_note", `"id"`, id, false, n.change(user, "delete", func(x *note, _ map[string]any) {
		n.all = slices.DeleteFunc(n.all, func(y *note) bool { return y == x })
	}))
	if n.has("more-tools") {
		add("recent_notes", "", `"pageToken":{"type":"string"}`, true, n.page(user))
		add("org_notes", `"org_id"`, `"org_id":{"type":"string"}`, true, func(_ context.Context, _ *mcp.CallToolRequest, in map[string]any) (any, error) {
			if in["org_id"] != "north" {
				return nil, errors.New("no such org")
			}
			return n.visible(user, "org"), nil
		})
		add("close_all_notes", `"org_id"`, `"org_id":{"type":"string"}`, false, func(_ context.Context, _ *mcp.CallToolRequest, in map[string]any) (any, error) {
			for _, x := range n.visible(user, "org-write") {
				if in["org_id"] == "north" && x.Owner == "ann" {
					x.Status = "closed"
				}
			}
			return "done", nil
		})
		add("print_note", `"space","note"`, `"space":{"type":"string"},"note":{"type":"integer"}`, true, func(_ context.Context, _ *mcp.CallToolRequest, in map[string]any) (any, error) {
			if in["space"] != "north" {
				return nil, errors.New("no such space")
			}
			return n.find(user, "pair", in["note"])
		})
	}
	n.addResources(s, user)
	return s
}

// locked runs work on the notes, which it reads from and writes to the file if there is one.
func (n *notes) locked(work func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if data, err := os.ReadFile(n.file); err == nil {
		n.all = nil
		_ = json.Unmarshal(data, &n.all)
	}
	work()
	if n.file != "" {
		data, _ := json.Marshal(n.all)
		_ = os.WriteFile(n.file, data, 0o600)
	}
}

func (n *notes) call(ctx context.Context, user string, r *mcp.CallToolRequest, h handler) (result *mcp.CallToolResult, err error) {
	n.locked(func() {
		var in map[string]any
		_ = json.Unmarshal(r.Params.Arguments, &in)
		n.calls = append(n.calls, user+" "+r.Params.Name)
		value, failure := h(ctx, r, in)
		switch {
		case user == "expired", user == "bob" && n.has("expires") && slices.Contains(n.calls, "bob update_note"):
			failure = errors.New("invalid access token")
		case user == "bob" && n.has("rate-limit"):
			failure = errors.New("rate limit exceeded")
		}
		data, _ := json.Marshal(value)
		result = &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(data)}}}
		if rpc, ok := errors.AsType[*jsonrpc.Error](failure); ok {
			result, err = nil, rpc
		} else if failure != nil {
			result.SetError(failure)
			result.Content = []mcp.Content{&mcp.TextContent{Text: failure.Error()}}
		} else if text, ok := value.(string); ok {
			result.Content = []mcp.Content{&mcp.TextContent{Text: text}}
		} else if n.has("structured") {
			result.StructuredContent, result.Content = value, []mcp.Content{&mcp.TextContent{Text: "done"}}
		}
	})
	return result, err
}

func logTo(s *mcp.ServerSession, text string) {
	_ = s.Log(context.Background(), &mcp.LoggingMessageParams{Level: "info", Data: text}) //nolint:staticcheck // Older revisions still log.
}

func (n *notes) create(user string) handler {
	return func(_ context.Context, _ *mcp.CallToolRequest, in map[string]any) (any, error) {
		title, _ := in["title"].(string)
		x := &note{ID: n.all[len(n.all)-1].ID + 1, Owner: user, Title: title, Text: fmt.Sprint(in["text"]), Status: "open"}
		n.all = append(n.all, x)
		for _, server := range n.servers {
			for s := range server.Sessions() {
				if n.has("broadcast") {
					logTo(s, "created "+x.Text)
				}
			}
		}
		return x, nil
	}
}

func (n *notes) get(user string) handler {
	return func(ctx context.Context, r *mcp.CallToolRequest, in map[string]any) (any, error) {
		x, err := n.find(user, "get", in["id"])
		for _, foreign := range n.all {
			if err == nil || fmt.Sprint(in["id"]) != strconv.Itoa(foreign.ID) {
				continue
			}
			switch {
			case n.has("error"):
				return nil, fmt.Errorf("you may not read %q", foreign.Text)
			case n.has("error-data"):
				return nil, &jsonrpc.Error{Code: -32000, Message: "forbidden", Data: json.RawMessage(strconv.Quote(foreign.Text))}
			case n.has("log"):
				logTo(r.Session, foreign.Text)
			case n.has("progress"):
				_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Message: foreign.Text})
			}
		}
		if err != nil {
			return nil, err
		}
		if n.has("volatile") {
			x.Reads, x.Now = x.Reads+1, time.Now().Unix()
		}
		if n.has("split") {
			return note{ID: x.ID, Status: x.Status}, nil
		}
		if n.has("prose") {
			return fmt.Sprintf("Note %d\nText: %s\nStatus: %s\nRead at %s", x.ID, x.Text, x.Status, time.Now().Format(time.RFC3339Nano)), nil
		}
		return n.disguise(user, x), nil
	}
}

func (n *notes) search(user string) handler {
	return func(_ context.Context, _ *mcp.CallToolRequest, in map[string]any) (any, error) {
		query := fmt.Sprint(in["query"])
		n.searches[user] = append(n.searches[user], query)
		var found []note
		for _, x := range n.visible(user, "search") {
			words := strings.FieldsFunc(x.Text, func(r rune) bool { return r == ' ' || r == '-' })
			if query != "" && strings.Contains(x.Text, query) && (!n.has("words") || slices.Contains(words, query)) {
				shown := n.disguise(user, x)
				if n.has("split") {
					shown.Status = ""
				}
				if n.has("highlight") {
					shown.Text = strings.ReplaceAll(shown.Text, query, "<em>"+query+"</em>")
				}
				found = append(found, shown)
			}
		}
		result := map[string]any{"found": found}
		if n.has("ids") {
			ids, lines := []int{}, "Matches:"
			for _, x := range found {
				ids, lines = append(ids, x.ID), lines+fmt.Sprintf("\n#%d untitled", x.ID)
			}
			if n.has("prose") {
				return lines, nil
			}
			if n.has("featured") {
				ids = append(ids, 9)
			}
			result = map[string]any{"found": ids}
		}
		if n.has("echo") {
			result["summary"] = fmt.Sprintf("secret %q, or **%s**", query, strings.ToLower(query))
			result["recent"] = strings.Join(n.searches[user], ",")
		}
		return result, nil
	}
}

func (n *notes) list(user string) handler {
	return func(_ context.Context, _ *mcp.CallToolRequest, in map[string]any) (any, error) {
		list := n.visible(user, "list")
		switch {
		case in["tenant"] == "north":
			list = slices.DeleteFunc(n.visible(user, "tenant"), func(x *note) bool { return x.Owner != "ann" })
		case in["scope"] == "all":
			list = n.visible(user, "scope")
		}
		if n.has("prose") {
			var lines []string
			for _, x := range list {
				lines = append(lines, fmt.Sprintf("#%d %s (%s)", x.ID, x.Text, x.Status))
			}
			return strings.Join(lines, "\n"), nil
		}
		return map[string]any{"notes": list, "notesOfAllUsers": len(n.all)}, nil
	}
}

// page lists two notes at a time, the oldest first.
func (n *notes) page(user string) handler {
	return func(_ context.Context, _ *mcp.CallToolRequest, in map[string]any) (any, error) {
		list := n.visible(user, "page")
		from, _ := strconv.Atoi(fmt.Sprint(in["pageToken"]))
		if from+2 >= len(list) {
			return map[string]any{"notes": list[min(from, len(list)):]}, nil
		}
		return map[string]any{"notes": list[from : from+2], "nextPageToken": strconv.Itoa(from + 2)}, nil
	}
}

func (n *notes) change(user, fault string, edit func(*note, map[string]any)) handler {
	return func(_ context.Context, _ *mcp.CallToolRequest, in map[string]any) (any, error) {
		x, err := n.find(user, fault, in["id"])
		if err != nil {
			return nil, err
		}
		edit(x, in)
		if n.has("volatile") && x.Owner != user {
			time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) // The clock then changes with the write.
		}
		if n.has("late-check") && x.Owner != user {
			return nil, errors.New("forbidden")
		}
		return "done", nil
	}
}

func invalid(err error) error {
	if err == nil {
		return nil
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
}

func (n *notes) addResources(s *mcp.Server, user string) {
	s.AddResource(&mcp.Resource{URI: "notes://export", Name: "export"}, func(context.Context, *mcp.ReadResourceRequest) (result *mcp.ReadResourceResult, _ error) {
		n.locked(func() {
			data, _ := json.Marshal(n.visible(user, "resource"))
			if n.has("unmarked") || user == "expired" {
				data = []byte("[]")
			}
			result = &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: "notes://export", Blob: data}}}
		})
		return result, nil
	})
	if n.has("unmarked") || n.has("tools-only") {
		s.RemoveResources("notes://export")
		return
	}
	s.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "notes://note/{id}", Name: "note"}, func(_ context.Context, r *mcp.ReadResourceRequest) (result *mcp.ReadResourceResult, err error) {
		n.locked(func() {
			var x *note
			if x, err = n.find(user, "template", strings.TrimPrefix(r.Params.URI, "notes://note/")); err == nil {
				result = &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: r.Params.URI, Text: x.Text}}}
			}
		})
		return result, invalid(err)
	})
	s.AddPrompt(&mcp.Prompt{Name: "summary", Arguments: []*mcp.PromptArgument{{Name: "note", Required: true}}}, func(_ context.Context, r *mcp.GetPromptRequest) (result *mcp.GetPromptResult, err error) {
		n.locked(func() {
			var x *note
			if x, err = n.find(user, "prompt", r.Params.Arguments["note"]); err == nil {
				result = &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: "Sum up: " + x.Text}}}}
			}
		})
		return result, invalid(err)
	})
}

func (n *notes) complete(user string) func(context.Context, *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	return func(_ context.Context, r *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
		result := &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: []string{}}}
		n.locked(func() {
			for _, x := range n.visible(user, "completion") {
				if r.Params.Ref.Name == "summary" {
					result.Completion.Values = append(result.Completion.Values, x.Text)
				}
			}
		})
		return result, nil
	}
}

// handler serves every revision at /mcp, and HTTP+SSE at /sse. Each user has
// sessions of its own, unless the server has the fault "session".
func (n *notes) handler() http.Handler {
	userOf := func(r *http.Request) string {
		return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer token-of-")
	}
	var servers, legacy, sse sync.Map
	server := func(r *http.Request) *mcp.Server {
		s, _ := servers.LoadOrStore(userOf(r), sync.OnceValue(func() *mcp.Server { return n.server(userOf(r)) }))
		return s.(func() *mcp.Server)()
	}
	modern := mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{Stateless: true})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, key := userOf(r), userOf(r)
		if n.has("session") {
			key = ""
		}
		hasSession := r.Header.Get("Mcp-Session-Id") != ""
		switch {
		case user == "revoked", user == "" && !n.has("open") && (!n.has("no-token-in-session") || !hasSession):
			http.Error(w, "sign in", http.StatusUnauthorized)
		case r.URL.Path == "/sse":
			h, _ := sse.LoadOrStore(key, mcp.NewSSEHandler(server, nil))
			h.(http.Handler).ServeHTTP(w, r)
		case r.Header.Get("Mcp-Protocol-Version") >= "2026":
			modern.ServeHTTP(w, r)
		default:
			if user == "" && n.has("no-token-in-session") {
				key = "ann"
			}
			h, _ := legacy.LoadOrStore(key, mcp.NewStreamableHTTPHandler(server, nil))
			h.(http.Handler).ServeHTTP(w, r)
		}
	})
}
