// The form of one test. It changes only the keys that it shows.

import { userOptions } from "./connection.js";
import { button, checkbox, count, details, fill, h, input, labelled, segments, select } from "./dom.js";
import { answersBox, targetOf } from "./explore.js";
import { arrayOf, listOf, objectOf, textOf, unlessEmpty, withKey } from "./json.js";
import { trialView, waitFor } from "./result.js";
import { stepForm } from "./step.js";

/** @import { Connection } from "./connection.js" */

const actions = ["tool", "resource", "prompt", "request", "wait", "exec", "flow"];
const stepKeys = [...actions, "with", "arguments", "task", "cancelAfter", "result", "error", "assert", "capture", "poll", "allowUnknownArguments"];
const listKeys = ["expectedTools", "forbiddenTools", "expectedResources", "expectedPrompts"];

/** @type {[string, string][]} */
const tiers = [["handshake", "Handshake"], ["tools_list", "Tool list"], ["tool_call", "Calls"]];

/**
 * @param {JsonObject} object
 * @param {(key: string) => boolean} keeps
 */
const filterKeys = (object, keeps) => Object.fromEntries(Object.entries(object).filter(([key]) => keeps(key)));

/** @param {JsonObject} test */
function stepsOf(test) {
  if (test.steps !== undefined) return arrayOf(test.steps).map(objectOf);
  return actions.some((key) => key in test) ? [filterKeys(test, (key) => stepKeys.includes(key))] : [];
}

/**
 * Writes one step inline, unless the test has a list already.
 * @param {JsonObject} test
 * @param {JsonObject[]} steps
 */
function withSteps(test, steps) {
  const rest = stepsOf(test).length > 0 ? filterKeys(test, (key) => !stepKeys.includes(key)) : test;
  const isInline = steps.length === 1 && test.steps === undefined && !("as" in steps[0]);
  return isInline ? { ...rest, ...steps[0] } : withKey(rest, "steps", unlessEmpty(steps));
}

/** @param {JsonObject} test */
function tierOf(test) {
  if (test.tier !== undefined) return textOf(test.tier).toLowerCase();
  return stepsOf(test).length > 0 ? "tool_call" : listKeys.some((key) => key in test) ? "tools_list" : "handshake";
}

export class TestForm {
  element = h("form", { className: "stacked", onsubmit: (event) => event.preventDefault() });
  /** @type {JsonObject} */
  #test = {};
  /** @type {JsonObject} The keys that a lower tier has no place for, in case it is raised again. */
  #setAside = {};
  /** @type {CallReply["results"]} */
  #results = {};
  /** @type {OutlinedSuite} */
  #suite = { profiles: [], users: [], variables: [], tests: [] };
  #layer = "";
  #output = h("div", { className: "stacked", ariaLive: "polite" });
  #connection;
  #signal;
  #onChange;

  /**
   * @param {Connection} connection
   * @param {AbortSignal} signal
   * @param {(test: JsonObject) => void} onChange
   */
  constructor(connection, signal, onChange) {
    this.#connection = connection;
    this.#signal = signal;
    this.#onChange = onChange;
  }

  /** Forgets what belonged to the test before. */
  reset() {
    this.#results = {};
    this.#setAside = {};
    fill(this.#output);
  }

  /**
   * @param {JsonObject} test
   * @param {OutlinedSuite} suite
   * @param {string} layer
   */
  show(test, suite, layer) {
    this.#test = test;
    this.#suite = suite;
    this.#layer = layer;
    this.redraw();
  }

  /** @param {JsonObject} test */
  #replace(test) {
    this.#test = test;
    this.#onChange(test);
  }

  /**
   * @param {string} key
   * @param {Json | undefined} value
   */
  #set(key, value) {
    this.#replace(withKey(this.#test, key, unlessEmpty(value)));
  }

  /** @param {JsonObject[]} steps */
  #setSteps(steps) {
    this.#replace(withSteps(this.#test, steps));
  }

  /** @param {string} tier */
  async #setTier(tier) {
    const all = { ...this.#setAside, ...this.#test };
    const callKeys = stepsOf(all).length > 0 ? [...stepKeys, "steps", "cleanup"] : [];
    const deeper = tier === "tool_call" ? [] : tier === "tools_list" ? callKeys : [...callKeys, ...listKeys];
    this.#setAside = filterKeys(all, (key) => deeper.includes(key));
    const test = { ...filterKeys(all, (key) => !deeper.includes(key)), tier };
    this.#replace(tier === "tool_call" && stepsOf(test).length === 0 ? { ...test, tool: "" } : test);
    this.redraw();
    await this.#connection.ensure();
  }

  async #try() {
    if (!this.element.reportValidity() || this.#output.querySelector(".spinner")) return;
    // The checks would stop it at a step that is not finished.
    const steps = stepsOf(this.#test).map((step) => filterKeys(step, (key) => key !== "result" && key !== "assert"));
    const reply = await waitFor(this.#output, this.#signal, async (signal) => {
      await this.#connection.ensure();
      return this.#connection.call(withSteps(this.#test, steps), signal);
    });
    if (!reply) return;
    this.#results = reply.results;
    fill(this.#output, trialView(reply));
    this.redraw();
  }

  redraw() {
    const test = this.#test;
    const { survey } = this.#connection;
    const { users } = this.#suite;
    const tier = tierOf(test);
    const name = labelled("Name", input(textOf(test.name), (text) => this.#set("name", text), { id: "name" }));
    if (this.#layer !== "calls") return fill(this.element, name, h("p", "muted", "A test of ", h("code", "", this.#layer), " is edited in the YAML."));
    /** @param {string} text */
    const setLatency = (text) => this.#set("maxLatency", /^[1-9]\d{0,8}$/.test(text) ? Number(text) : text.trim());
    const pinned = listOf(test.protocol).map(textOf).join(", ");
    const revision = pinned || survey?.protocol;
    return fill(
      this.element,
      name,
      h(
        "div",
        "toolbar bottom",
        h("div", "field", h("span", "label", "Tier"), segments("Tier", tiers, tier, (next) => this.#setTier(next))),
        labelled("Latency limit", input(textOf(test.maxLatency), setLatency, { id: "latency", className: "short", placeholder: "500ms" })),
        users.length > 0 && labelled("Runs as", select(userOptions(users), textOf(test.as), (user) => this.#set("as", user))),
      ),
      revision && checkbox(`Pin the revision to ${revision}`, pinned !== "", (on) => this.#set("protocol", on ? revision : undefined), { id: "pin" }),
      tier !== "handshake" && this.#expectedTools(tier === "tools_list"),
      tier === "tool_call" && this.#steps(),
    );
  }

  /** @param {boolean} isOpen */
  #expectedTools(isOpen) {
    const chosen = () => listOf(this.#test.expectedTools).map(textOf);
    const offered = this.#connection.survey?.tools.map(targetOf) ?? [];
    const names = [...new Set([...offered, ...chosen()])];
    const summary = h("span", "");
    const boxes = h("div", "fields columns");
    const search = input("", () => show(), { type: "search", placeholder: "Find", ariaLabel: "Find a tool", className: "short" });
    const found = () => names.filter((name) => name.toLowerCase().includes(search.value.toLowerCase()));
    const showCount = () => fill(summary, "Expected tools ", h("span", "muted", chosen().length > 0 ? count(chosen().length, "tool") : "none"));
    /**
     * @param {string[]} some
     * @param {boolean} on
     */
    const choose = (some, on) => {
      this.#set("expectedTools", on ? [...new Set([...chosen(), ...some])] : chosen().filter((name) => !some.includes(name)));
      showCount();
    };
    const show = () => {
      const ticked = new Set(chosen());
      fill(boxes, found().map((name) => checkbox(h("code", "", name), ticked.has(name), (on) => choose([name], on))));
    };
    showCount();
    const element = details(summary, () => {
      show();
      if (names.length === 0) return h("p", "muted", this.#connection.survey ? "The server declares no tools." : "Connect to choose among the server's tools.");
      const all = button("All", () => (choose(found(), true), show()), { className: "small" });
      const none = button("None", () => (choose(found(), false), show()), { className: "small" });
      return h("div", "stacked tight", h("div", "toolbar", search, all, none), boxes);
    });
    element.open = isOpen;
    return element;
  }

  #steps() {
    const steps = stepsOf(this.#test);
    const slug = textOf(this.#test.name).toLowerCase().replace(/[^\p{L}\d]+/gu, "-");
    const forms = steps.map((step, index) =>
      stepForm(step, {
        index,
        survey: this.#connection.survey,
        users: this.#suite.users,
        variables: () => [...stepsOf(this.#test).slice(0, index).flatMap((earlier) => Object.keys(objectOf(earlier.capture))), ...this.#suite.variables],
        result: this.#results[index],
        snapshotFile: `snapshots/${slug}${index > 0 ? `-${index + 1}` : ""}.json`,
        onChange: (next) => this.#setSteps(stepsOf(this.#test).with(index, next)),
        redraw: () => this.redraw(),
        remove: () => {
          this.#results = {};
          this.#setSteps(stepsOf(this.#test).toSpliced(index, 1));
          this.redraw();
          document.getElementById("add-step")?.focus();
        },
      }),
    );
    const add = async () => {
      this.#setSteps([...stepsOf(this.#test), { tool: "" }]);
      this.redraw();
      document.getElementById(`step-${steps.length + 1}-target`)?.focus();
      await this.#connection.ensure();
    };
    const tryIt = button(steps.length > 1 ? "Try the steps" : "Try the step", () => this.#try(), { id: "try" });
    return [
      forms,
      details("If the server asks a question", () => answersBox(this.#test.client, (client) => this.#set("client", client))),
      h("div", "toolbar", steps.length > 0 && tryIt, button("Add a step", add, { id: "add-step" }), h("span", "hint", "Trying shows real results to pick fields from.")),
      this.#output,
    ];
  }
}
