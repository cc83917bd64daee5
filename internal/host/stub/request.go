package stub

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

const maxBody = 16 << 20

// A request is what a server sent to a stub.
type request struct {
	stub, method      string
	path, escapedPath string
	query             url.Values
	header            http.Header
	body              string
	// tooLarge means that the body was dropped.
	tooLarge bool
	// size is about the memory that it takes.
	size int
	// json parses the body, once.
	json func() (any, error)
}

func readRequest(stub string, r *http.Request) (*request, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	if err != nil {
		return nil, err
	}
	q := &request{stub: stub, method: r.Method, path: r.URL.Path, escapedPath: r.URL.EscapedPath(), tooLarge: len(body) > maxBody}
	// net/http keeps these two apart from the other headers.
	q.header = r.Header.Clone()
	q.header.Set("Host", r.Host)
	for _, coding := range r.TransferEncoding {
		q.header.Add("Transfer-Encoding", coding)
	}
	// net/url drops a parameter that holds a semicolon, and one with a bad escape.
	q.query, _ = url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, ";", "%3B"))
	if !q.tooLarge {
		q.body = string(body)
	}
	q.size = len(q.body) + len(r.RequestURI)
	for name, values := range r.Header {
		q.size += len(name) + len(strings.Join(values, ""))
	}
	q.json = sync.OnceValues(func() (any, error) { return jsonvalue.Decode([]byte(q.body)) })
	return q, nil
}

// String leaves out the query, which may hold a key.
func (q *request) String() string { return printable.Clip(q.method+" "+q.escapedPath, 300) }

// value is the request as assertions see it. It tells secrets of the credentials in it.
func (q *request) value(secrets *secret.Masker) map[string]any {
	query, headers := map[string]any{}, map[string]any{}
	for name, values := range q.query {
		list := make([]any, len(values))
		for i, value := range values {
			list[i] = value
			secrets.AddURL("//stub/?" + url.Values{name: {value}}.Encode())
		}
		query[name] = list
		if len(list) == 1 {
			query[name] = list[0]
		}
	}
	for name, values := range q.header {
		headers[strings.ToLower(name)] = strings.Join(values, ", ")
		for _, value := range values {
			secrets.AddVariable(name, value)
		}
	}
	body, err := q.json()
	if err == nil {
		secrets.AddVariable("json", body)
	} else {
		body = nil
	}
	if strings.HasPrefix(q.header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		secrets.AddURL("//stub/?" + q.body)
	}
	secrets.AddVariable("text", q.body)
	return map[string]any{"method": q.method, "path": q.path, "query": query, "headers": headers, "json": body, "text": q.body}
}
