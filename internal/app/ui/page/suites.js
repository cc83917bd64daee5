// The list of suites, with their last results.

import { api } from "./api.js";
import { changeList } from "./changes.js";
import { input, segments } from "./controls.js";
import { badge, button, count, fill, h, link } from "./dom.js";
import { unsavedNames } from "./drafts.js";
import { mistakeView } from "./findings.js";
import { testRow } from "./row.js";
import { run, runs, status } from "./runs.js";

/** A failure is opened as it arrives, until this many are. */
const maxOpen = 5;

/** @param {TestKey} key */
const idOf = ({ file, suite, name }) => JSON.stringify([file, suite, name]);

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
      file.canOpen &&
        canRun &&
        h(
          "a",
          { className: "button small", href: link("explore", file.name), ariaLabel: `Explore ${file.name}` },
          "Explore",
        ),
      file.canOpen &&
        h("a", { className: "button small", href: link("edit", file.name), ariaLabel: `Edit ${file.name}` }, "Edit"),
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
  let words = "";
  let wanted = "";
  let openFailures = 0;

  /**
   * @param {TestKey} key
   * @param {ListedTest} test
   */
  function addRow(key, test) {
    const group = groups.get(idOf({ ...key, name: "" }));
    if (!group || rows.has(idOf(key))) return;
    const row = testRow(key, test, () => openFailures++ < maxOpen);
    rows.set(idOf(key), row);
    group.append(row.element);
  }

  function build() {
    openFailures = 0;
    rows.clear();
    groups.clear();
    const listed = listing.files.map((file) => file.name);
    const unsaved = unsavedNames().filter((name) => !listed.includes(name));
    fill(
      files,
      unsaved.map((name) => h("section", "group", heading({ name, canOpen: true, suites: [], mistakes: [] }))),
    );
    // A mistake must not be hidden below a long suite.
    const broken = listing.files.filter((file) => file.mistakes.length > 0);
    for (const file of new Set([...broken, ...listing.files])) {
      if (file.suites.length === 0) files.append(fileWithoutSuites(file, listing));
      for (const suite of file.suites) {
        const key = { file: file.name, suite: suite.name, name: "" };
        const group = groups.get(idOf(key)) ?? h("section", "group", heading(file, suite.name, true));
        groups.set(idOf(key), group);
        files.append(group);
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
    for (const result of status.results) {
      if (result.facts) addRow(result, { name: result.name, layer: "", line: 0 });
    }
    for (const [id, row] of rows) row.update(results.get(id));
    const counts = Map.groupBy(rows.values(), (row) => row.status || "not run");
    const broken = listing.files.filter((file) => file.mistakes.length > 0).length;
    const present = ["failed", "passed", "skipped", "running", "not run"].filter((name) => counts.has(name));
    const parts = present.map((name) =>
      badge(name === "not run" ? "idle" : name, `${counts.get(name)?.length} ${name}`),
    );
    // A screen reader waits for the last count.
    summary.ariaBusy = String(status.isRunning);
    fill(summary, broken > 0 && badge("failed", `${count(broken, "file")} with mistakes`), parts);
    filter();
  }

  function filter() {
    for (const { key, element, status: state } of rows.values()) {
      const hasWords = `${key.file} ${key.suite} ${key.name}`.toLowerCase().includes(words);
      element.hidden = !hasWords || (wanted !== "" && state !== wanted);
    }
    const isNarrowed = words !== "" || wanted !== "";
    for (const group of groups.values()) {
      group.hidden = isNarrowed && !group.querySelector(":scope > .test:not([hidden])");
    }
    nothing.hidden = groups.size === 0 || [...groups.values()].some((group) => !group.hidden);
  }

  /** @param {string} text */
  function find(text) {
    words = text.toLowerCase();
    filter();
  }

  /** @param {string} state */
  function narrow(state) {
    wanted = state;
    filter();
  }

  async function reload() {
    const before = JSON.stringify(listing);
    listing = await api("list", {}, signal);
    if (JSON.stringify(listing) !== before) build();
  }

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
    input("", find, { type: "search", placeholder: "Find a test", ariaLabel: "Find a test" }),
    segments(
      "Status",
      [
        ["", "All"],
        ["failed", "Failed"],
        ["skipped", "Skipped"],
      ],
      "",
      narrow,
    ),
  );
  return h("main", "narrow", listing.files.length > 0 && toolbar, changeList(signal), nothing, files);
}

/**
 * @param {ListedFile} file
 * @param {Listing} listing
 */
function fileWithoutSuites(file, listing) {
  const mistakes = file.mistakes.map((mistake) => {
    const canOpen = listing.files.some((one) => one.name === mistake.file && one.canOpen);
    const href = link("edit", mistake.file, { line: String(mistake.line) });
    return mistakeView(mistake, (place) => (canOpen ? h("a", { href }, place) : h("code", "", place)));
  });
  const content = mistakes.length > 0 ? mistakes : h("p", "muted", "Its tests run in the suites that use it.");
  return h("section", "group", heading(file), h("div", "test padded stacked", content));
}

/** @param {Listing} listing */
function emptyFolder(listing) {
  return h(
    "section",
    "card empty",
    h("h2", "", "There is no suite here yet"),
    h(
      "p",
      "muted",
      "A suite is a file named ",
      h("code", "", "*.mcp.yaml"),
      ". Name a server, call its tools, and keep the calls as tests.",
    ),
    listing.canCreate && h("a", { className: "button primary", href: link("new") }, "New suite"),
  );
}
