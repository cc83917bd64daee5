// One test in the list of suites, with its last result.

import { api } from "./api.js";
import { badge, button, fill, h, link, reportPart, showError } from "./dom.js";
import { resultList } from "./findings.js";
import { run } from "./runs.js";

/** @param {ShownResult[]} results */
function detailsOf(results) {
  if (results.length === 0) return h("p", "muted", "It has no result yet.");
  if (results.length > 1) return resultList(results);
  const [{ html, status, facts }] = results;
  if (html.trim()) return reportPart(html);
  return h("p", "muted", status === "passed" ? "It passed with no findings." : `It was skipped: ${facts}.`);
}

/**
 * @param {TestKey} key
 * @param {ListedTest} test
 * @param {() => boolean} mayOpen Is asked whether a failure that arrives is opened.
 */
export function testRow(key, test, mayOpen) {
  const state = badge("idle", "not run");
  const facts = h("span", "facts");
  const body = h("div", { className: "body", hidden: true });
  const toggle = button(key.name, () => open(body.hidden !== false), {
    className: "name plain",
    ariaExpanded: "false",
  });
  const actions = [
    test.layer && button("Run", () => run(key), { className: "small", ariaLabel: `Run ${key.name}` }),
    test.line > 0 &&
      h(
        "a",
        {
          className: "button small",
          href: link("edit", key.file, { line: String(test.line) }),
          ariaLabel: `Edit ${key.name}`,
        },
        "Edit",
      ),
  ];
  const layer = test.layer !== "calls" && h("span", "facts layer", test.layer);
  const element = h("div", "test", h("div", "row", state, toggle, layer, facts, h("span", "actions", actions)), body);
  let shown = "";
  let requests = 0;

  /** @param {boolean} isOpen */
  async function open(isOpen) {
    const request = ++requests;
    const results = isOpen ? await api("details", key) : [];
    if (request !== requests) return;
    fill(body, detailsOf(results));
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
    const isNews = row.status === "failed" && result?.facts && mayOpen();
    if (isNews || !body.hidden) open(Boolean(result?.facts)).catch(showError);
  }
  const row = { key, element, update, status: "" };
  return row;
}
