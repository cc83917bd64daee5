package suitefile

import (
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/spec"
)

func TestNoSecretStaysInAWord(t *testing.T) {
	random := strings.Repeat("a1B2", 6)
	for _, c := range []struct{ flag, word, want string }{
		{"--api-key", "two words", "<<env.S_API_KEY>>"},
		{"", "--token=a,b c", "--token=<<env.S_TOKEN>>"},
		{"-e", "GITHUB_PAT=abc", "GITHUB_PAT=<<env.S_GITHUB_PAT>>"},
		{"--header", "Authorization: Bearer abc", "Authorization: Bearer <<env.S_AUTHORIZATION>>"},
		{"-H", "X-Tenant:acme", "X-Tenant:<<env.S_X_TENANT>>"},
		{"", random, "<<env.S_KEY>>"},
		{"", "--id=" + random, "--id=<<env.S_ID>>"},
		{"", "postgres://me:p%40ss@w@db/x?sslmode=require", "postgres://me:<<env.S_PASSWORD>>@db/x?sslmode=require"},
		{"", "https://abc@h/mcp", "https://<<env.S_USER>>@h/mcp"},
		{"", "https://h/mcp?v=1&api_key=abc&sig=def&x=" + random, "https://h/mcp?v=1&api_key=<<env.S_API_KEY>>&sig=<<env.S_SIG>>&x=<<env.S_X>>"},
		{"", "https://h/mcp?key=a,b;c&v=1", "https://h/mcp?key=<<env.S_KEY>>&v=1"},
		{"", "https://h/s/" + random + "/mcp", "https://h/s/<<env.S_PATH_KEY>>/mcp"},
		{"", "Server=db;Password=abc;Port=1", "Server=db;Password=<<env.S_PASSWORD>>;Port=1"},
		{"--config", `{"region":"eu","apiKey":"a b"}`, `{"region":"eu","apiKey":"<<env.S_APIKEY>>"}`},
		{"-c", "serve --token abc --fast", "serve --token <<env.S_TOKEN>> --fast"},
		{"", "x-from-the-shell-y", "x-<<env.CI_TOKEN>>-y"},
		{"--password", "from-the-shell", "<<env.CI_TOKEN>>"},
		{"--secret", "abc", "<<env.S_SECRET_2>>"},
		{"--key-file", "/etc/key.pem", ""},
		{"--key", "./key.pem", ""},
		{"--token", "--fast", ""},
		{"--token", "<<env.T>>", ""},
		{"--max-tokens", "4096", ""},
		{"--no-auth", "server.js", ""},
		{"-e", "GITHUB_TOKEN", ""},
		{"--header", "Authorization:${AUTH}", ""},
		{"-y", "@modelcontextprotocol/server-everything@2026.8.31", ""},
		{"", "image@sha256:" + random, ""},
		{"", "http://127.0.0.1:<<port>>/mcp", ""},
	} {
		r := newReferences(spec.Options{Env: []string{"CI_TOKEN=from-the-shell", "S_SECRET=another"}}, nil, "S")
		got := r.word(c.flag, c.word, func(text string) string { return text })
		if c.want == "" {
			c.want = c.word
		}
		if got != c.want {
			t.Errorf("%s %s:\n got %s\nwant %s", c.flag, c.word, got, c.want)
		}
		for _, v := range r.variables {
			got = strings.ReplaceAll(got, "<<env."+v.Name+">>", v.value)
		}
		if got != c.word {
			t.Errorf("%s reads back as %s", c.word, got)
		}
	}
}

func TestServerKeys(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the paths are those of Unix")
	}
	for _, c := range []struct {
		target        spec.Options
		specDir, want string
	}{
		{spec.Options{Command: []string{"./server", "data", "<<tmpdir>>"}}, "/app", "command: [./server, data, <<tmpdir>>]"},
		{spec.Options{Command: []string{"bin/server", "--root=/app/data", "/app", "/apple"}}, "/app/specs", "command: [../bin/server, --root=<<specDir>>/../data, <<specDir>>/.., /apple] cwd: .."},
		{spec.Options{Command: []string{"/app/server", "/app/x"}}, "/elsewhere", "command: [/app/server, /app/x] cwd: ../app"},
		{
			spec.Options{Env: []string{"PATH=/bin"}, Server: &spec.Server{Dir: "/app", Command: []string{"/app/s", "<<uuid>>", "1"}, Env: map[string]string{"PATH": "/opt", "a.b": "1", "E": ""}}},
			"/app", `command: [./s, '<<"<<">>uuid>>', "1"] env: {E: "", PATH: <<env.S_PATH>>, a.b: <<env.a_b>>}`,
		},
		{
			spec.Options{Headers: map[string]string{"x-team": "b"}, Server: &spec.Server{URL: "http://h/sse", Transport: "sse", Headers: map[string]string{"Authorization": "Bearer t", "X-Team": "a"}}},
			"/app", "url: http://h/sse transport: sse headers: {Authorization: Bearer <<env.S_TOKEN>>, x-team: <<env.S_TEAM>>}",
		},
	} {
		lines := serverKeys(c.target, newReferences(c.target, nil, "S"), "/app", c.specDir)
		got := regexp.MustCompile(`(?m)^ +| #.*`).ReplaceAllString(strings.Join(lines, "\n"), "")
		got = strings.ReplaceAll(got, "\n", " ")
		if got != c.want {
			t.Errorf("\n got %s\nwant %s", got, c.want)
		}
	}
}
