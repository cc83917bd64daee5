// The form of one test. It changes only the keys that it shows.

import { answersBox } from "./arguments.js";
import { userOptions } from "./connection.js";
import { checkbox, input, labelled, segments, select } from "./controls.js";
import { button, details, fill, h, unfold } from "./dom.js";
import { expectedToolsForm } from "./expected.js";
import { listOf, objectOf, only, textOf, unlessEmpty, withKey, without } from "./json.js";
import { trialView, waitFor } from "./result.js";
import { stepForm } from "./step.js";
import { keysAbove, stepsOf, tierOf, withSteps } from "./tiers.js";

/** @import { Connection } from "./connection.js" */

/** @type {Option[]} */
const tiers = [
  ["handshake", "Handshake"],
  ["tools_list", "Tool list"],
  ["tool_call", "Calls"],
];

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
  #trying = new AbortController();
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
    this.#trying.abort();
    this.#trying = new AbortController();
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
    const above = keysAbove(all, tier);
    this.#setAside = only(all, ...above);
    const test = { ...without(all, ...above), tier };
    this.#replace(tier === "tool_call" && stepsOf(test).length === 0 ? { ...test, tool: "" } : test);
    this.redraw();
    await this.#connection.ensure();
  }

  async #try() {
    if (!this.element.reportValidity() || this.#output.querySelector(".spinner")) return;
    // The checks would stop it at a step that is not finished. Those of a step that waits say for what.
    const steps = stepsOf(this.#test).map((step) =>
      step.poll || step.wait ? step : without(step, "result", "assert"),
    );
    const test = withSteps(this.#test, steps);
    const { signal: stillShown } = this.#trying;
    const reply = await waitFor(this.#output, AbortSignal.any([this.#signal, stillShown]), async (signal) => {
      await this.#connection.ensure();
      return this.#connection.call(test, signal);
    });
    if (stillShown.aborted) fill(this.#output);
    if (!reply || stillShown.aborted) return;
    this.#results = reply.results;
    fill(this.#output, trialView(reply));
    this.redraw();
  }

  redraw() {
    const test = this.#test;
    const { survey } = this.#connection;
    const { users } = this.#suite;
    const tier = tierOf(test);
    const name = labelled(
      "Name",
      input(textOf(test.name), (text) => this.#set("name", text), { id: "name" }),
    );
    if (this.#layer !== "calls") {
      fill(this.element, name, h("p", "muted", "A test of ", h("code", "", this.#layer), " is edited in the YAML."));
      return;
    }
    /** @param {string} text */
    const setLatency = (text) => this.#set("maxLatency", /^[1-9]\d{0,8}$/.test(text) ? Number(text) : text.trim());
    const pinned = listOf(test.protocol).map(textOf).join(", ");
    const revision = pinned || survey?.protocol;
    const expected = expectedToolsForm(survey, listOf(test.expectedTools).map(textOf), (names) =>
      this.#set("expectedTools", names),
    );
    if (tier === "tools_list") unfold(expected);
    const latency = input(textOf(test.maxLatency), setLatency, {
      id: "latency",
      className: "short",
      placeholder: "500ms",
    });
    const userMenu = select(userOptions(users), textOf(test.as), (user) => this.#set("as", user), { id: "runs-as" });
    /** @param {boolean} isPinned */
    const pin = (isPinned) => this.#set("protocol", isPinned ? (test.protocol ?? revision) : undefined);
    fill(
      this.element,
      name,
      h(
        "div",
        "toolbar bottom",
        h(
          "div",
          "field",
          h("span", "label", "Tier"),
          segments("Tier", tiers, tier, (next) => this.#setTier(next)),
        ),
        labelled("Latency limit", latency),
        users.length > 0 && labelled("Runs as", userMenu),
      ),
      revision && checkbox(`Pin the revision to ${revision}`, pinned !== "", pin, { id: "pin" }),
      tier !== "handshake" && expected,
      tier === "tool_call" && this.#steps(),
    );
  }

  /** @param {number} index */
  #stepForm(index) {
    const number = index + 1;
    const steps = () => stepsOf(this.#test);
    const slug = textOf(this.#test.name)
      .toLowerCase()
      .replace(/[^\p{L}\d]+/gu, "-");
    const earlierCaptures = () =>
      steps()
        .slice(0, index)
        .flatMap((step) => Object.keys(objectOf(step.capture)));
    return stepForm({
      id: `step-${number}`,
      number,
      survey: this.#connection.survey,
      users: this.#suite.users,
      variables: () => [...earlierCaptures(), ...this.#suite.variables],
      result: this.#results[index],
      snapshotFile: index === 0 ? `snapshots/${slug}.json` : `snapshots/${slug}-${number}.json`,
      step: () => steps()[index],
      set: (key, value) => this.#setSteps(steps().with(index, withKey(steps()[index], key, value))),
      replace: (step) => {
        this.#setSteps(steps().with(index, step));
        this.redraw();
      },
      forgetResult: () => delete this.#results[index],
      remove: () => {
        this.#results = {};
        this.#setSteps(steps().toSpliced(index, 1));
        this.redraw();
        document.getElementById("add-step")?.focus();
      },
    });
  }

  #steps() {
    const steps = stepsOf(this.#test);
    const forms = steps.map((_, index) => this.#stepForm(index));
    const add = async () => {
      this.#setSteps([...stepsOf(this.#test), { tool: "" }]);
      this.redraw();
      document.getElementById(`step-${steps.length + 1}-target`)?.focus();
      await this.#connection.ensure();
    };
    const tryIt = button(steps.length > 1 ? "Try the steps" : "Try the step", () => this.#try(), { id: "try" });
    return [
      forms,
      details(
        "If the server asks a question",
        () => answersBox(this.#test.client, (client) => this.#set("client", client)),
        { id: "answers" },
      ),
      h(
        "div",
        "toolbar",
        steps.length > 0 && tryIt,
        button("Add a step", add, { id: "add-step" }),
        h("span", "hint", "Trying shows real results to pick fields from."),
      ),
      this.#output,
    ];
  }
}
