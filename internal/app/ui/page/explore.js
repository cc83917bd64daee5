// Browses what a server declares.

import { api } from "./api.js";
import { callForm } from "./call.js";
import { Connection, suitePicker } from "./connection.js";
import { input, segments } from "./controls.js";
import { badge, details, fill, h, link, reportPart, showError } from "./dom.js";
import { keep, openWork } from "./drafts.js";
import { entriesOf, kinds, targetOf } from "./entries.js";
import { get, textOf } from "./json.js";
import { jsonBlock } from "./result.js";

const hintTones = new Map([
  ["read-only", "passed"],
  ["destructive", "failed"],
]);

/** @type {View} */
export async function exploreView(name, query, signal) {
  const work = await openWork(name);
  const outline = await api("check", { ...work.draft, suite: work.suite, test: -1 }, signal);
  const suites = outline.suites ?? [];
  const content = h("div", "");
  const detail = h("section", { className: "card stacked detail", ariaLabel: "Details" });
  const connection = new Connection(work, signal, show);
  let kind = kinds.find((one) => one === query.get("kind")) ?? "tool";
  let chosen = query.get("item");

  /** @param {Entry} entry */
  function showEntry(entry) {
    const isServer = entry === connection.survey?.server;
    chosen = isServer ? null : targetOf(entry);
    history.replaceState(null, "", link("explore", name, chosen === null ? { kind } : { kind, item: chosen }));
    const { declaration, hints, html } = entry;
    const title = textOf(isServer ? get(declaration, ["serverInfo", "name"]) : declaration.name) || "The server";
    const badges = (hints ?? []).map((hint) => badge(hintTones.get(hint) ?? "skipped", hint));
    const description = textOf(declaration.description ?? declaration.instructions);
    const context = { work, connection, variables: suites[work.suite]?.variables ?? [], signal };
    fill(
      detail,
      h("div", "toolbar", h("h2", "", h("code", "", title)), badges),
      description && h("p", "lines description", description),
      html && reportPart(html),
      isServer
        ? [h("h3", "", "Capabilities"), jsonBlock(declaration.capabilities)]
        : [details("Declaration", () => jsonBlock(declaration)), callForm(kind, entry, context)],
    );
  }

  function show() {
    if (signal.aborted) return;
    if (connection.survey) {
      showSurvey(connection.survey);
      return;
    }
    const title = h("h2", "", "Explore the server of ", h("code", "", name));
    const text = "Connect to see its tools, resources and prompts. That starts the server, and runs the suite's setup.";
    fill(content, h("section", "card empty", title, h("p", "muted", text)));
  }

  /** @param {Survey} survey */
  function showSurvey(survey) {
    const list = h("div", {
      className: "entries",
      role: "listbox",
      tabIndex: 0,
      ariaLabel: "What the server declares",
    });
    const search = input("", showList, {
      type: "search",
      placeholder: "Find",
      ariaLabel: "Find a tool, resource or prompt",
    });
    /** @type {Entry[]} */
    let listed = [];
    let current = 0;

    /** @param {number} index */
    function choose(index) {
      current = index;
      list.querySelector("[aria-selected=true]")?.removeAttribute("aria-selected");
      list.children[index].ariaSelected = "true";
      list.children[index].scrollIntoView({ block: "nearest" });
      list.setAttribute("aria-activedescendant", `entry-${index}`);
      showEntry(listed[index]);
    }

    /**
     * @param {Entry} entry
     * @param {number} index
     */
    function option(entry, index) {
      const isServer = entry === survey.server;
      const summary = isServer
        ? "Its instructions and capabilities"
        : textOf(entry.declaration.description).slice(0, 120);
      const label = isServer ? h("b", "grow", "The server") : h("code", "grow", targetOf(entry));
      const title = h("span", "toolbar", label, entry.severity && badge(entry.severity));
      return h(
        "div",
        { role: "option", id: `entry-${index}`, onclick: () => choose(index) },
        title,
        h("span", "hint", summary),
      );
    }

    function showList() {
      const words = search.value.toLowerCase();
      /** @param {Entry} entry */
      const isMatch = (entry) =>
        `${targetOf(entry)} ${textOf(entry.declaration.description)}`.toLowerCase().includes(words);
      const matches = entriesOf(survey, kind).filter(isMatch);
      listed = words ? matches : [survey.server, ...matches];
      const none = h("p", "muted padded", words ? "Nothing matches." : `It declares no ${kind}s.`);
      fill(list, listed.map(option), matches.length === 0 && none);
      const at = listed.findIndex((entry) => entry !== survey.server && targetOf(entry) === chosen);
      if (listed.length > 0) choose(Math.max(at, 0));
    }

    /** @param {KeyboardEvent} event */
    function move(event) {
      const moves = new Map([
        ["ArrowDown", current + 1],
        ["ArrowUp", current - 1],
      ]);
      if (event.target === list) moves.set("Home", 0).set("End", listed.length - 1);
      const to = moves.get(event.key);
      if (to === undefined || !listed[to]) return;
      event.preventDefault();
      choose(to);
    }
    list.onkeydown = move;
    search.onkeydown = move;

    /**
     * @param {string} one
     * @returns {[string, Child]}
     */
    function tab(one) {
      const title = `${one[0].toUpperCase()}${one.slice(1)}s `;
      return [one, [title, h("span", "muted", String(entriesOf(survey, one).length))]];
    }
    const tabs = segments("Kind", kinds.map(tab), kind, (value) => {
      kind = value;
      showList();
    });
    fill(content, h("div", "explorer", h("section", "card stacked side", tabs, search, list), detail));
    showList();
  }

  connection.describe(suites);
  show();
  connection.resume().catch(showError);
  const picker = suitePicker(suites, work.suite, (suite) => {
    keep(Object.assign(work, { suite, test: 0 }));
    window.dispatchEvent(new HashChangeEvent("hashchange"));
  });
  return h("main", "", picker && h("div", "", picker), connection.element, content);
}
