//go:build integration

package ui

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/browsertest"
	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/installed"
	"github.com/mcpspec/mcpspec/internal/sys/listen"
	"github.com/mcpspec/mcpspec/spec"
)

// The tests are not parallel, as several browsers at once can starve a small machine.

// A user works on a fixture's page in Chromium, and finds controls by their accessible names.
type user struct {
	*fixture
	browsertest.Tab
	// edits, while locked, holds back the form's changes.
	edits *sync.RWMutex
}

func newUser(t *testing.T, f *fixture) user {
	t.Helper()
	listener, err := listen.Open(t.Context(), "0")
	f.must(err)
	u := user{f, browsertest.NewTab(t), &sync.RWMutex{}}
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/edit") {
			u.edits.RLock()
			defer u.edits.RUnlock()
		}
		f.ServeHTTP(w, r)
	})
	go func() { _ = listen.Serve(t.Context(), listener, handler) }()
	u.Do(chromedp.EmulateViewport(1360, 860), chromedp.Navigate(listen.URL(listener)+f.Query()))
	return u
}

// await polls a JavaScript expression until it is true.
func (u user) await(expression string) {
	u.Helper()
	for began := time.Now(); !browsertest.Evaluate[bool](u.Tab, "Boolean("+expression+")"); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			u.Fatalf("never true: %s\nThe page reads:\n%s", expression, browsertest.Evaluate[string](u.Tab, "document.body.innerText"))
		}
	}
}

func (u user) sees(texts ...string) {
	u.Helper()
	for _, text := range texts {
		u.await(fmt.Sprintf("document.body.innerText.includes(%q)", text))
	}
}

// control is an expression for the last control whose name starts with the given words.
func control(name string) string {
	return fmt.Sprintf(`[...document.querySelectorAll("button, a, input, select, textarea, summary, [role=option]")].findLast(e =>
		!e.closest("[inert], [hidden], [readonly]") &&
		((e.ariaLabel ?? e.labels?.[0]?.innerText ?? e.innerText).trim() + " ").replace(/\s+/g, " ").startsWith(%q))`, name+" ")
}

func (u user) click(names ...string) {
	u.Helper()
	for _, name := range names {
		u.await(fmt.Sprintf("(e => e && (e.focus(), e.click(), true))(%s)", control(name)))
	}
}

// set puts a value in a text box, or chooses it in a menu.
func (u user) set(name, value string) {
	u.Helper()
	u.await(fmt.Sprintf(`(e => e && (e.focus(), e.value = %q, e.value === %[1]q) &&
		e.dispatchEvent(new Event(e.options ? "change" : "input")))(%s)`, value, control(name)))
}

const yamlBox = "The suite's YAML"

func (u user) yaml(part string) string {
	u.Helper()
	const text = `document.querySelector(".editor textarea")?.value`
	u.await(fmt.Sprintf("%s?.includes(%q)", text, part))
	return browsertest.Evaluate[string](u.Tab, text)
}

// runsAs checks the summary of the engine's own run of the saved files.
func (u user) runsAs(want engine.Summary) {
	u.Helper()
	suites, err := spec.Load([]string{u.dir}, spec.Options{Env: os.Environ()})
	u.must(err)
	result, err := engine.Run(u.Context(), suites, engine.Options{})
	u.must(err)
	if result.Summary != want {
		u.Errorf("a run of the files gives %+v", result.Summary)
	}
}

func TestBrowserBuildsATestOnTheDemoServer(t *testing.T) {
	f := newFixture(t, faulty.Script{})
	orders := filepath.Join(t.TempDir(), "orders")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", orders, "../../../examples/orders").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	before := "# Mine.\r\nserver: {command: " + orders + "}\r\ntests:\r\n  - {name: has not drifted, contract: orders.json} # why\r\n"
	f.write(file, before)
	u := newUser(t, f)
	u.click("Run all")
	u.sees("orders.json is missing", `"name": "create_order"`)
	u.click("Accept orders.json")
	f.waitUntil(func() bool { return f.read("orders.json") != "" })

	u.click("Editor", "New test")
	u.sees("stdio", "2026-07-28", "Try the step")
	u.set("Name", "an order can be read back")
	u.click("Tool list", "get_order", "Calls")
	u.set("Latency limit", "20s")
	u.set("The tool of step 1", "create_order")
	u.set("sku", "A-1")
	u.set("quantity", "2")
	u.click("Try the step", "Call anyway", "Capture result.id", "Add a step")
	u.set("The tool of step 2", "get_order")
	u.set("Put a variable in id", "<<id>>")
	u.click("Try the steps", "Call anyway")
	u.await(`document.getElementById("step-2-fields")`)
	u.click("result.id", "result.quantity")
	u.yaml("quantity: 2}}")
	u.Do(chromedp.Reload())
	u.click("Run and save")
	u.sees("Saved " + file)

	want := before + strings.ReplaceAll(`
  - name: an order can be read back
    tier: tool_call
    expectedTools: [get_order]
    maxLatency: 20s
    steps:
      - tool: create_order
        arguments: {quantity: 2, sku: A-1}
        capture: {id: result.id}
      - tool: get_order
        arguments: {id: <<id>>}
        result: {contains: {id: <<id>>, quantity: 2}}
`, "\n", "\r\n")
	if got := f.read(file); got != want {
		t.Errorf("saved:\n%s", got)
	}
	u.runsAs(engine.Summary{Passed: 2})
}

func TestBrowserExploresServerEverything(t *testing.T) {
	program := installed.Path(t, "servers/bin/mcp-server-everything")
	f := newFixture(t, faulty.Script{})
	u := newUser(t, f)
	u.sees("There is no suite here yet")
	u.click("New suite")
	u.set("Name", "everything")
	u.set("Command", program+" stdio")
	u.click("Connect", "get-tiny-image", "Call")
	u.await(`document.querySelector("img")?.naturalWidth > 0`)
	u.click("get-structured-content")
	u.set("location", `"Chicago"`)
	u.click("Call")
	u.sees("structuredContent", `"temperature"`)
	u.click("trigger-long-running-operation")
	u.set("duration", "0.1")
	u.set("steps", "2")
	u.click("Call")
	u.sees("progress 1 of 2")
	u.click("Prompts", "args-prompt")
	u.set("city", "Lyon")
	u.click("Get")
	u.sees("weather in Lyon")
	u.click("Resources", "demo://resource/static/document/features.md", "Read")
	u.sees("text/markdown")

	// The rest is by keyboard: the list, the form, and the save.
	u.click("Tools")
	u.set("Find a tool, resource or prompt", "get-sum")
	u.Do(chromedp.KeyEvent(strings.Repeat(kb.Tab, 4) + "2" + kb.Tab + kb.Tab + "3"))
	u.Do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	u.click("Make it a test")
	u.yaml("The sum of 2 and 3 is 5.")
	u.Do(chromedp.KeyEvent("s", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	u.sees("Saved everything.mcp.yaml")
	u.runsAs(engine.Summary{Passed: 2})
}

func TestBrowserLosesNothing(t *testing.T) {
	f := newFixture(t, faulty.Script{})
	first := f.suite("tests:\n  - name: adds\n    tool: add\n    arguments: {a: 9007199254740993, b: 0}\n").Text
	u := newUser(t, f)
	u.click("Edit adds")
	u.set(yamlBox, first+"    asert: x\n")
	u.await(`document.querySelector(".picture .wrong")?.innerText.includes("did you mean assert")`)
	u.set(yamlBox, first+"    assert: result.sum == 1\n")
	u.await(control("Assertions,") + `?.value === "result.sum == 1"`)
	u.set("Name", "adds up")
	mine := u.yaml("adds up")
	u.contains(mine, "a: 9007199254740993")
	u.click("Run and save")
	u.sees("Not saved: a test failed", "Wire trace")

	f.write(file, first+"# theirs\n")
	u.click("Save anyway")
	u.sees("has changed on disk", "-# theirs")
	u.click("Take the file's")
	u.yaml("# theirs")
	u.Do(chromedp.Reload())
	u.click("Swap them")
	u.yaml("adds up")
	u.click("Run and save", "Save anyway")
	u.sees("Saved " + file)
	if got := f.read(file); got != mine {
		t.Errorf("saved:\n%s", got)
	}
}

func TestBrowserKeepsChangesThatAreUnderWay(t *testing.T) {
	tree := faulty.Tool("tree")
	tree["inputSchema"] = faulty.Object{"type": "object", "properties": object(`{"leaf": {"type": "string"}, "left": {"$ref": "#"}}`)}
	f := newFixture(t, faulty.Script{Tools: []faulty.Object{tree}})
	f.suite("tests:\n  - name: first\n  - name: second\n    tool: tree\n  - name: third\n")
	u := newUser(t, f)
	u.click("Edit first")

	u.edits.Lock()
	u.set("Name", "before a reload")
	u.await(`document.querySelector(".editor textarea").readOnly`)
	u.Do(chromedp.Reload())
	u.edits.Unlock()
	u.yaml("before a reload")

	// The old test's form must not be typed into once another is chosen.
	u.edits.Lock()
	u.set("Name", "before a switch")
	u.set("Test", "1")
	u.Check(`document.getElementById("name").closest("[inert]") !== null`)
	u.edits.Unlock()
	u.click("Connect")
	u.await(control("The fields of left"))
	u.Check(`document.querySelectorAll("[aria-label=leaf]").length === 1`)
	u.click("The fields of left")
	u.await(`document.querySelectorAll("[aria-label=leaf]").length === 2`)
	u.set("leaf", "x")

	u.set("Test", "2")
	u.await(control("Name") + `?.value === "third"`)
	u.click("Delete this test")
	u.click("Delete")
	u.await(control("Name") + `?.value === "second"`)
	u.click("Run and save")
	u.sees("Saved " + file)
	const want = "tests:\n  - name: before a switch\n  - name: second\n    tool: tree\n    arguments: {left: {leaf: x}}\n"
	if got := f.read(file); got != f.server+want {
		t.Errorf("saved:\n%s", got)
	}
	u.set("Name", "later")
	u.sees("These results are from before your last change.")
}

func TestBrowserSendsEmptyValuesAndUnions(t *testing.T) {
	tool := faulty.Tool("note")
	tool["inputSchema"] = object(`{"type": "object", "required": ["body", "tags", "unset"], "properties": {
		"body": {"type": "string"}, "tags": {"type": "array"}, "unset": {"type": "string"},
		"id": {"anyOf": [{"type": "string"}, {"type": "integer"}]}, "page": {"type": ["string", "integer"]},
		"words": {"type": "array", "items": {"type": "string"}},
		"rows": {"type": "array", "items": {"type": "object", "required": ["cells"], "properties": {"cells": {"type": "array"}}}}}}`)
	f := newFixture(t, faulty.Script{Tools: []faulty.Object{tool}, Lax: []string{"arguments"}})
	f.suite("tests:\n  - name: first\n")
	u := newUser(t, f)
	u.Do(chromedp.EmulateViewport(1360, 400))
	u.click("Explore "+file, "Connect", "note", "Send body empty", "Send tags empty", "Send unset empty", "Send unset empty")
	u.click("Add to rows", "Add to words")
	u.set("id", "A-1")
	u.set("page", "2")
	u.click("Call", "Call anyway", "Make it a test")
	u.yaml("calls note")
	u.Check(`scrollY === 0`)
	u.click("JSON")
	u.await(control("Arguments as JSON"))
	got := browsertest.Evaluate[string](u.Tab, control("Arguments as JSON")+".value")
	const want = `{"body": "", "tags": [], "rows": [{"cells": []}], "words": [""], "id": "A-1", "page": 2}`
	if encode(object(got)) != encode(object(want)) {
		t.Errorf("the arguments are %s", got)
	}
}

func TestBrowserGoesOnWithAHostileServer(t *testing.T) {
	const markup = `<img src=x onerror="INJECTED=1">`
	tools := []faulty.Object{faulty.Tool("crash"), faulty.Tool("hang"), faulty.Tool(markup)}
	for i := range 500 {
		tools = append(tools, faulty.Object{"name": fmt.Sprint("t", i), "inputSchema": faulty.Object{"type": "object"}})
	}
	tools[2]["description"] = markup + "\u202e"
	f := newFixture(t, faulty.Script{Tools: tools, Rules: []faulty.Rule{
		{Tool: "crash", Stderr: markup, Exit: new(3)}, {Tool: "hang", Silent: true}, {Tool: markup, Result: faulty.Text("it says " + markup)},
	}})
	f.suite("tests:\n  - {name: crashes, tool: crash}\n  - {name: hangs, tool: hang, timeout: 1h}\n")
	u := newUser(t, f)
	u.click("Run all")
	u.sees("1 running")
	u.await(`document.querySelector(".row .running") && document.querySelector(".row .failed")`)
	f.waitUntil(func() bool { return len(f.received().Tools()) == 2 })
	u.click("Stop")
	u.sees("server.crash", markup, "the run was interrupted")
	u.await(`document.querySelector(".runbar").hidden`)

	u.click("Explore "+file, "Connect", "hang", "Call", "Call anyway")
	f.waitUntil(func() bool { return len(f.received().Tools()) == 3 })
	u.click("Cancel", "crash", "Call", "Call anyway")
	u.sees("server.crash")
	u.click(markup, "Call", "Call anyway")
	u.sees(`\u{202e}`, "it says "+markup)
	u.Check(`!("INJECTED" in window) && !document.querySelector("img")`, `document.querySelectorAll("[role=option]").length === 504`)

	u.Do(chromedp.EmulateViewport(380, 700))
	for tab, text := range map[string]string{"Suites": "Run all", "Explore": "Disconnect", "Editor": "Run and save"} {
		u.await(fmt.Sprintf(`[...document.querySelectorAll("nav a")].find(a => a.innerText === %q).click() ?? true`, tab))
		u.await(fmt.Sprintf(`document.title.startsWith(%q)`, tab))
		u.sees(text)
		u.Check(`document.documentElement.scrollWidth <= 380`)
	}
}
