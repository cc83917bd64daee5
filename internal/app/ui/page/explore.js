// Browses what a server declares, and calls it.

import { api } from "./api.js";
import { argumentsForm, jsonBox, schemaOf } from "./arguments.js";
import { Connection } from "./connection.js";
import { badge, button, details, fill, h, input, labelled, link, reportPart, segments, select, showError } from "./dom.js";
import { keep, openWork } from "./drafts.js";
import { get, parse, textOf, unlessEmpty } from "./json.js";
import { jsonBlock, resultView, trialView, waitFor } from "./result.js";

/**
 * @param {Survey | null} survey
 * @param {string} kind
 */
export const entriesOf = (survey, kind) => (kind === "tool" ? survey?.tools : kind === "prompt" ? survey?.prompts : survey?.resources) ?? [];

/**
 * What a step names an entry by.
 * @param {Entry} entry
 */
export const targetOf = ({ declaration }) => textOf(declaration.uri ?? declaration.uriTemplate ?? declaration.name);

/** @type {View} */
export async function exploreView(name, query, signal) {
  const work = await openWork(name);
  const outline = await api("check", { ...work.draft, suite: work.suite, test: -1 }, signal);
  const suites = outline.suites ?? [];
  work.suite = Math.min(work.suite, Math.max(suites.length - 1, 0));
  const content = h("div", "");
  const detail = h("section", { className: "card stacked detail", ariaLabel: "Details" });
  const connection = new Connection(work, signal, show);
  let [kind, chosen] = [query.get("kind") ?? "tool", query.get("item")];

  /** @param {Entry} entry */
  function showEntry(entry) {
    chosen = entry === connection.survey?.server ? null : targetOf(entry);
    history.replaceState(null, "", link("explore", name, chosen === null ? { kind } : { kind, item: chosen }));
    const { declaration, hints, html } = entry;
    const title = chosen === null ? textOf(get(declaration, ["serverInfo", "name"])) || "The server" : textOf(declaration.name);
    const description = textOf(declaration.description ?? declaration.instructions);
    fill(
      detail,
      h("div", "toolbar", h("h2", "", h("code", "", title)), (hints ?? []).map((hint) => badge(hint === "read-only" ? "passed" : hint === "destructive" ? "failed" : "skipped", hint))),
      description && h("p", "lines description", description),
      html && reportPart(html),
      chosen === null ? [h("h3", "", "Capabilities"), jsonBlock(declaration.capabilities)] : [details("Declaration", () => jsonBlock(declaration)), callForm(entry)],
    );
  }

  /** @param {Entry} entry */
  function callForm(entry) {
    const target = targetOf(entry);
    const key = `call:${JSON.stringify([name, kind, target])}`;
    const stored = sessionStorage.getItem(key);
    const test = /** @type {JsonObject} */ (stored ? parse(stored) : { [kind]: target });
    /** @param {JsonObject} keys */
    const change = (keys) => sessionStorage.setItem(key, JSON.stringify(Object.assign(test, keys)));
    const output = h("div", { className: "stacked", ariaLive: "polite" });
    const submit = h("button", "primary", kind === "tool" ? "Call" : kind === "prompt" ? "Get" : "Read");

    /** @param {Event} event */
    async function call(event) {
      event.preventDefault();
      if (output.querySelector(".spinner")) return;
      const made = { ...test, as: unlessEmpty(work.user) };
      const reply = await waitFor(output, signal, (cancelled) => connection.call(made, cancelled));
      const result = reply?.results[0];
      const keepIt = result && button("Make it a test", () => makeTest({ ...made, ...result.checks }), { className: "primary" });
      if (reply) fill(output, result && resultView(result, keepIt), trialView(reply));
      output.scrollIntoView({ block: "nearest" });
    }

    const form = h(
      "form",
      { className: "stacked separated", onsubmit: call },
      kind === "resource"
        ? labelled("URI", input(textOf(test.resource), (resource) => change({ resource }), { className: "code", required: true }), entry.declaration.uriTemplate !== undefined && "Replace each {part} of the template.")
        : argumentsForm("Arguments", schemaOf(entry.declaration), test.arguments, () => suites[work.suite]?.variables ?? [], (value) => change({ arguments: value })),
      kind === "tool" && details("If the server asks a question", () => answersBox(test.client, (client) => change({ client }))),
      h("div", "toolbar", submit, h("span", "hint", "Ctrl+Enter")),
      output,
    );
    form.onkeydown = (event) => void (event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit());
    return form;
  }

  /** @param {JsonObject} test */
  async function makeTest(test) {
    const tests = (await api("check", { ...work.draft, suite: work.suite, test: -1 })).suites?.[work.suite]?.tests ?? [];
    const verb = kind === "tool" ? "calls" : kind === "prompt" ? "gets" : "reads";
    const value = { name: unusedName(`${verb} ${textOf(test[kind])}`, tests), ...test };
    work.draft = await api("edit", { ...work.draft, suite: work.suite, test: -1, value });
    work.test = tests.length;
    keep(work);
    location.hash = link("edit", name);
  }

  function show() {
    const { survey } = connection;
    if (!survey) {
      const text = "Connect to see its tools, resources and prompts. That starts the server, and runs the suite's setup.";
      return fill(content, h("section", "card empty", h("h2", "", "Explore the server of ", h("code", "", name)), h("p", "muted", text)));
    }
    const list = h("div", { className: "entries", role: "listbox", tabIndex: 0, ariaLabel: "What the server declares" });
    const search = input("", showList, { type: "search", placeholder: "Find", ariaLabel: "Find a tool, resource or prompt" });
    /** @type {Entry[]} */
    let listed = [];

    /** @param {number} index */
    function choose(index) {
      list.querySelector("[aria-selected=true]")?.removeAttribute("aria-selected");
      list.children[index].ariaSelected = "true";
      list.children[index].scrollIntoView({ block: "nearest" });
      list.setAttribute("aria-activedescendant", `entry-${index}`);
      showEntry(listed[index]);
    }

    function showList() {
      const words = search.value.toLowerCase();
      const matches = entriesOf(survey, kind).filter((entry) => `${targetOf(entry)} ${textOf(entry.declaration.description)}`.toLowerCase().includes(words));
      listed = survey && !words ? [survey.server, ...matches] : matches;
      const options = listed.map((entry, i) => {
        const isServer = entry === survey?.server;
        const summary = isServer ? "Its instructions and capabilities" : textOf(entry.declaration.description).slice(0, 120);
        const title = h("span", "toolbar", isServer ? h("b", "grow", "The server") : h("code", "grow", targetOf(entry)), entry.severity && badge(entry.severity));
        return h("div", { role: "option", id: `entry-${i}`, onclick: () => choose(i) }, title, h("span", "hint", summary));
      });
      fill(list, options, matches.length === 0 && h("p", "muted padded", words ? "Nothing matches." : `It declares no ${kind}s.`));
      const at = listed.findIndex((entry) => entry !== survey?.server && targetOf(entry) === chosen);
      if (listed.length > 0) choose(Math.max(at, 0));
    }

    /** @param {KeyboardEvent} event */
    function move(event) {
      const at = [...list.children].findIndex((option) => option.ariaSelected === "true");
      const ends = event.target === list ? { Home: 0, End: listed.length - 1 } : {};
      const to = new Map(Object.entries({ ArrowDown: at + 1, ArrowUp: at - 1, ...ends })).get(event.key);
      if (to === undefined || !listed[to]) return;
      event.preventDefault();
      choose(to);
    }
    list.onkeydown = search.onkeydown = move;

    const kinds = ["tool", "resource", "prompt"].map((one) => /** @type {[string, Child]} */ ([one, [`${one[0].toUpperCase()}${one.slice(1)}s `, h("span", "muted", String(entriesOf(survey, one).length))]]));
    const side = h("section", "card stacked side", segments("Kind", kinds, kind, (value) => ((kind = value), showList())), search, list);
    fill(content, h("div", "explorer", side, detail));
    return showList();
  }

  connection.describe(suites);
  show();
  connection.resume().catch(showError);
  /** @param {string} index */
  const chooseSuite = (index) => {
    keep(Object.assign(work, { suite: Number(index), test: 0, profile: "", user: "" }));
    window.dispatchEvent(new HashChangeEvent("hashchange"));
  };
  const options = suites.map((_, i) => /** @type {[string, string]} */ ([String(i), `Suite ${i + 1} of ${suites.length} in this file`]));
  return h("main", "", suites.length > 1 && h("div", "", select(options, String(work.suite), chooseSuite, { ariaLabel: "Suite" })), connection.element, content);
}

/**
 * @param {Json | undefined} client
 * @param {(client: Json | undefined) => void} set
 */
export function answersBox(client, set) {
  const placeholder = '{"elicitation": {"action": "accept", "content": {"confirm": true}}}';
  return labelled("The answers", jsonBox(client, set, { placeholder }), "They are given ahead, as in a test: elicitation, sampling ({\"text\": …}) and roots.");
}

/**
 * @param {string} name
 * @param {OutlinedTest[]} tests
 */
export function unusedName(name, tests) {
  const taken = new Set(tests.map((test) => test.name));
  let unused = name;
  for (let n = 2; taken.has(unused); n++) unused = `${name} ${n}`;
  return unused;
}
