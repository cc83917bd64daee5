package main

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func workloads() []workload {
	everything := []string{"mcp-server-everything", "stdio"}
	instant, slow := []string{"peer", "stdio", "0s"}, []string{"peer", "stdio", "50ms"}
	return []workload{
		{"100 tests on server-everything", func(b *bench) []contender {
			return []contender{b.floor(everything, 100), b.mcpspec("mcpspec", everything, 1, 100), b.mcpAssert(everything, 1, 100)}
		}},
		{"10,000 tests in 100 files", func(b *bench) []contender {
			return []contender{b.floor(instant, 10_000), b.mcpspec("mcpspec", instant, 100, 100), b.mcpAssert(instant, 100, 100)}
		}},
		{"8 files of 10 calls that take 50 ms", func(b *bench) []contender {
			return []contender{b.floor(slow, 10), b.mcpspec("mcpspec", slow, 8, 10, "--jobs", "8"), b.mcpAssert(slow, 8, 10)}
		}},
		{"one file, ten times as long", func(b *bench) []contender {
			return []contender{b.mcpspec("1,000 tests", instant, 1, 1000), b.mcpspec("10,000 tests", instant, 1, 10_000)}
		}},
		{"contains and anyOrder, ten times as long", func(b *bench) []contender {
			return []contender{b.longArrays("2,000 rows", instant, 2000), b.longArrays("20,000 rows", instant, 20_000)}
		}},
		{"check and init on server-everything", func(b *bench) []contender { return b.firstCommands(everything...) }},
		{"check and init on mcp-server-time", func(b *bench) []contender { return b.firstCommands("mcp-server-time") }},
		{"isolation on 50 tools and three users", (*bench).isolation},
		{"record, 400 calls that all become steps", func(b *bench) []contender {
			return []contender{b.converse("direct", 400, false), b.converse("record", 400, true)}
		}},
		{"load on a go-sdk server", func(b *bench) []contender { return b.load(sdkHandler()) }},
		{"load on a bare server", func(b *bench) []contender { return b.load(http.HandlerFunc(answerPost)) }},
		{"load on the mock", (*bench).loadOnMock},
	}
}

// memoryWorkloads are run for their peak memory, which varies little between rounds.
func memoryWorkloads() []workload {
	return []workload{
		{"check on 5,000 small tools, one round", func(b *bench) []contender {
			return []contender{b.timed("mcpspec", "2 passed", "mcpspec", "check", "--", "peer", "tools", "5000", "2")}
		}},
		{"record, ten times as long, one round", func(b *bench) []contender {
			return []contender{b.converse("10,000 calls", 10_000, true), b.converse("100,000 calls", 100_000, true)}
		}},
		{"init on a 21 MB tool list, one round", func(b *bench) []contender { return []contender{b.initSuite("peer", "tools", "5000", "82")} }},
	}
}

func (b *bench) floor(server []string, calls int) contender {
	return b.timed("floor", "", append([]string{"peer", "call", strconv.Itoa(calls)}, server...)...)
}

// initSuite removes its files before each run, as init overwrites nothing.
// firstCommands sets check and init against one start and listing of a server.
func (b *bench) firstCommands(server ...string) []contender {
	return []contender{
		b.timed("one listing", "", append([]string{"peer", "list"}, server...)...),
		b.timed("check", "2 passed", append([]string{"mcpspec", "check", "--"}, server...)...),
		b.initSuite(server...),
	}
}

func (b *bench) initSuite(server ...string) contender {
	timed := b.timed("init", "The suite passes", append([]string{"mcpspec", "init", "--output", "suite/", "--"}, server...)...)
	return contender{timed.name, func() (sample, error) {
		if err := os.RemoveAll(filepath.Join(b.dir, "suite")); err != nil {
			return sample{}, err
		}
		return timed.run()
	}}
}

const ourTest = `  - name: echo %[1]d
    tool: echo
    arguments: {message: hello %[1]d}
    result:
      contains: "Echo: hello %[1]d"
`

func (b *bench) mcpspec(name string, server []string, files, tests int, flags ...string) contender {
	dir := fmt.Sprintf("mcpspec-%dx%d", files, tests)
	for file := range files {
		suite := fmt.Appendf(nil, "server:\n  command: %s\ntests:\n", strings.Join(server, " "))
		for test := range tests {
			suite = fmt.Appendf(suite, ourTest, file*tests+test)
		}
		b.write(filepath.Join(dir, fmt.Sprintf("%d.mcp.yaml", file)), suite)
	}
	return b.timed(name, fmt.Sprintf("\n%d passed, 0 failed", files*tests), append([]string{"mcpspec", "run", dir}, flags...)...)
}

const arrayTest = `server: {command: %s}
vars: {rows: [%s]}
tests:
  - name: the same rows backwards
    request: {method: mirror, params: {rows: "<<map(reverse(rows), {{id: #index, labels: .labels}})>>"}}
    result:
      contains: {rows: <<rows>>}
      equals: {rows: [%s]}
      anyOrder: true
`

// longArrays compares rows that no single label tells apart.
func (b *bench) longArrays(name string, server []string, size int) contender {
	rows, withPlaceholders := make([]string, size), make([]string, size)
	for i := range size {
		labels := make([]string, 8)
		for place := range labels {
			labels[place] = strconv.Itoa(10*place + i>>(2*place)&3)
		}
		member := "labels: [" + strings.Join(labels, ", ") + "]"
		rows[i], withPlaceholders[i] = "{"+member+"}", "{id: <<any.integer>>, "+member+"}"
	}
	file := fmt.Sprintf("arrays-%d.mcp.yaml", size)
	b.write(file, fmt.Appendf(nil, arrayTest, strings.Join(server, " "), strings.Join(rows, ", "), strings.Join(withPlaceholders, ", ")))
	return b.timed(name, "\n1 passed, 0 failed", "mcpspec", "run", file)
}

const theirTest = `name: echo %[1]d
server:
  command: %[2]s
  args: [%[3]s]
assert:
  tool: echo
  args: {message: hello %[1]d}
  expect:
    not_error: true
    contains: ["Echo: hello %[1]d"]
`

// mcpAssert takes a file for each test, so each of our files is a folder.
func (b *bench) mcpAssert(server []string, folders, tests int) contender {
	for i := range folders * tests {
		test := fmt.Appendf(nil, theirTest, i, server[0], strings.Join(server[1:], ", "))
		b.write(filepath.Join("mcp-assert", strconv.Itoa(i/tests), fmt.Sprintf("%d.yaml", i)), test)
	}
	return b.timed("mcp-assert", fmt.Sprintf(" %d passed", folders*tests), "mcp-assert", "run", "--suite", "mcp-assert", "--reuse-server")
}

func (b *bench) write(name string, data []byte) {
	path := filepath.Join(b.dir, name)
	b.err = cmp.Or(b.err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644))
}
