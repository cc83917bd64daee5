// The list of suites, with their last results.

import { api } from "./api.js";
import { badge, button, count, fill, h, input, link, reportPart, segments, showError } from "./dom.js";
import { unsavedNames } from "./drafts.js";
import { changeList, during, mistakeView, resultList, runs, status } from "./runs.js";

/** A failure is opened as it arrives, until this many are. */
const maxOpen = 5;
let openFailures = 0;

/** @param {TestKey} key */
const idOf = ({ file, suite, name }) => JSON.stringify([file, suite, name]);

/** @param {Partial<TestKey>} key */
const run = (key) => during(api("run", key));

/**
 * @param {TestKey} key
 * @param {ListedTest} test
 */
function testRow(key, test) {
  const state = badge("idle", "not run");
  const facts = h("span", "facts");
  const body = h("div", { className: "body", hidden: true });
  const toggle = button(key.name, () => open(body.hidden !== false), { className: "name plain", ariaExpanded: "false" });
  const actions = [
    test.layer && button("Run", () => run(key), { className: "small", ariaLabel: `Run ${key.name}` }),
    test.line > 0 && h("a", { className: "button small", href: link("edit", key.file, { line: String(test.line) }), ariaLabel: `Edit ${key.name}` }, "Edit"),
  ];
  const element = h("div", "test", h("div", "row", state, toggle, test.layer !== "calls" && h("span", "facts layer", test.layer), facts, h("span", "actions", actions)), body);
  let shown = "";

  /** @param {boolean} isOpen */
  async function open(isOpen) {
    const results = isOpen ? await api("details", key) : [];
    const only = results.length === 1 && (results[0].html.trim() ? reportPart(results[0].html) : h("p", "muted", `It ${results[0].status === "passed" ? "passed with no findings" : `was skipped: ${results[0].facts}`}.`));
    fill(body, only || (results.length > 0 ? resultList(results) : h("p", "muted", "It has no result yet.")));
    body.hidden = !isOpen;
    toggle.ariaExpanded = String(isOpen);
  }

  /** @param {LastResult | undefined} result */
  function update(result) {
    const now = result ? [result.status, result.warned, result.facts].join() : "";
    if (now === shown) return;
    shown = now;
    row.status = result?.status ?? "";
    state.className = `badge ${row.status || "idle"}`;
    state.textContent = row.status || "not run";
    fill(facts, result?.warned && [badge("warning", "warnings"), " "], result?.facts);
    const isNews = row.status === "failed" && result?.facts && openFailures++ < maxOpen;
    if (isNews || !body.hidden) open(Boolean(result?.facts)).catch(showError);
  }
  const row = { key, element, update, status: "" };
  return row;
}

/** @param {ListedFile} file */
function heading(file, title = file.name, canRun = false) {
  return h(
    "div",
    "heading",
    h("h2", "", title),
    title !== file.name && h("code", "muted", file.name),
    unsavedNames().includes(file.name) && badge("warning", "unsaved changes"),
    h(
      "span",
      "actions",
      canRun && button("Run", () => run({ file: file.name }), { className: "small", ariaLabel: `Run ${file.name}` }),
      file.canOpen && canRun && h("a", { className: "button small", href: link("explore", file.name), ariaLabel: `Explore ${file.name}` }, "Explore"),
      file.canOpen && h("a", { className: "button small", href: link("edit", file.name), ariaLabel: `Edit ${file.name}` }, "Edit"),
    ),
  );
}

/** @type {View} */
export async function suitesView(_name, _query, signal) {
  let listing = await api("list", {}, signal);
  /** @type {Map<string, ReturnType<typeof testRow>>} */
  const rows = new Map();
  /** @type {Map<string, HTMLElement>} The element of each suite. */
  const groups = new Map();
  const files = h("div", "results");
  const summary = h("p", { className: "summary", role: "status" });
  const nothing = h("p", { className: "card muted", hidden: true }, "No test matches.");
  let [words, wanted] = ["", ""];

  /**
   * @param {TestKey} key
   * @param {ListedTest} test
   */
  function addRow(key, test) {
    const group = groups.get(idOf({ ...key, name: "" }));
    if (!group || rows.has(idOf(key))) return;
    const row = testRow(key, test);
    rows.set(idOf(key), row);
    group.append(row.element);
  }

  function build() {
    rows.clear();
    groups.clear();
    const listed = listing.files.map((file) => file.name);
    const unsaved = unsavedNames().filter((name) => !listed.includes(name));
    fill(files, unsaved.map((name) => h("section", "group", heading({ name, canOpen: true, suites: [], mistakes: [] }))));
    for (const file of listing.files) {
      if (file.suites.length === 0) files.append(fileWithoutSuites(file));
      for (const suite of file.suites) {
        const key = { file: file.name, suite: suite.name, name: "" };
        if (!groups.has(idOf(key))) groups.set(idOf(key), files.appendChild(h("section", "group", heading(file, suite.name, true))));
        for (const test of suite.tests) addRow({ ...key, name: test.name }, test);
      }
    }
    if (files.childElementCount === 0) files.append(emptyFolder(listing));
    update();
  }

  function update() {
    if (status.results.every((result) => result.status !== "failed")) openFailures = 0;
    const results = new Map(status.results.map((result) => [idOf(result), result]));
    // Generated cases and a failed cleanup are known only from a run.
    for (const result of status.results) if (result.facts) addRow(result, { name: result.name, layer: "", line: 0 });
    for (const [id, row] of rows) row.update(results.get(id));
    const counts = Map.groupBy(rows.values(), (row) => row.status || "not run");
    const broken = listing.files.filter((file) => file.mistakes.length > 0).length;
    const parts = ["failed", "passed", "skipped", "not run"].filter((name) => counts.has(name)).map((name) => badge(name.replace("not run", "idle"), `${counts.get(name)?.length} ${name}`));
    if (!status.isRunning) fill(summary, broken > 0 && badge("failed", `${count(broken, "file")} with mistakes`), parts);
    filter();
  }

  function filter() {
    for (const { key, element, status: state } of rows.values()) {
      element.hidden = !`${key.file} ${key.suite} ${key.name}`.toLowerCase().includes(words) || (wanted !== "" && state !== wanted);
    }
    for (const group of groups.values()) group.hidden = !group.querySelector(":scope > .test:not([hidden])");
    nothing.hidden = groups.size === 0 || [...groups.values()].some((group) => !group.hidden);
  }

  async function reload() {
    const before = JSON.stringify(listing);
    listing = await api("list", {}, signal);
    if (JSON.stringify(listing) !== before) build();
  }

  openFailures = 0;
  build();
  runs.addEventListener("status", update, { signal });
  runs.addEventListener("end", reload, { signal });
  window.addEventListener("focus", reload, { signal });
  const toolbar = h(
    "div",
    "toolbar",
    button("Run all", () => run({}), { className: "primary" }),
    listing.canCreate && h("a", { className: "button", href: link("new") }, "New suite"),
    summary,
    input("", (text) => ((words = text.toLowerCase()), filter()), { type: "search", placeholder: "Find a test", ariaLabel: "Find a test" }),
    segments("Status", [["", "All"], ["failed", "Failed"], ["skipped", "Skipped"]], "", (value) => ((wanted = value), filter())),
  );
  return h("main", "narrow", listing.files.length > 0 && toolbar, changeList(signal), nothing, files);
}

/** @param {ListedFile} file */
function fileWithoutSuites(file) {
  const mistakes = file.mistakes.map((mistake) =>
    mistakeView(mistake, (place) => (file.canOpen && !mistake.file.startsWith("..") ? h("a", { href: link("edit", mistake.file, { line: String(mistake.line) }) }, place) : h("code", "", place))),
  );
  const content = mistakes.length > 0 ? mistakes : h("p", "muted", "Its tests run in the suites that use it.");
  return h("section", "group", heading(file), h("div", "test padded stacked", content));
}

/** @param {Listing} listing */
function emptyFolder(listing) {
  return h(
    "section",
    "card empty",
    h("h2", "", "There is no suite here yet"),
    h("p", "muted", "A suite is a file named ", h("code", "", "*.mcp.yaml"), ". Name a server, call its tools, and keep the calls as tests."),
    listing.canCreate && h("a", { className: "button primary", href: link("new") }, "New suite"),
  );
}
