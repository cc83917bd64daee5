// The server of the open suite, which the explorer and the editor share.

import { api } from "./api.js";
import { ask, badge, button, details, fill, h, messageOf, optionsOf, reportPart, select } from "./dom.js";
import { keep } from "./drafts.js";
import { get, textOf } from "./json.js";

/** @import { Work } from "./drafts.js" */

let isAskedFor = false;

/** Has the next screen connect at once. It is no part of the address, since a link must start nothing. */
export const connectNext = () => (isAskedFor = true);

const transports = new Map([["stdio", "stdio"], ["http", "Streamable HTTP"], ["sse", "HTTP+SSE"]]);

export class Connection {
  /** @type {Survey | null} */
  survey = null;
  element = h("section", { className: "card connection", ariaLabel: "The server" });
  /** @type {OutlinedSuite[]} */
  #suites = [];
  /** @type {AbortController | null} */
  #connecting = null;
  /** @type {Child} */
  #problem = null;
  #work;
  #signal;
  #onChange;

  /**
   * @param {Work} work
   * @param {AbortSignal} signal
   * @param {() => void} onChange Is told when the survey has changed.
   */
  constructor(work, signal, onChange) {
    this.#work = work;
    this.#signal = signal;
    this.#onChange = onChange;
  }

  /** @returns {Target} */
  get #target() {
    return { ...this.#work.draft, suite: this.#work.suite, profile: this.#work.profile };
  }

  /** @param {OutlinedSuite[]} suites */
  describe(suites) {
    const names = () => JSON.stringify(this.#suites.map(({ profiles, users }) => [profiles, users]));
    const before = names();
    this.#suites = suites;
    if (names() !== before || this.element.childElementCount === 0) this.#show();
  }

  /** Takes up an earlier connection to the same server, if there was one. */
  async resume() {
    if (isAskedFor) {
      isAskedFor = false;
      return this.connect();
    }
    this.survey = await api("connect", { ...this.#target, as: this.#work.user, resume: true }, this.#signal).catch(() => null);
    this.#show();
    this.#onChange();
  }

  /** Connects unless that has been done or is being done. */
  async ensure() {
    if (!this.survey && !this.#connecting) await this.connect();
  }

  async connect() {
    this.#connecting?.abort();
    const connecting = (this.#connecting = new AbortController());
    this.#problem = null;
    this.#show();
    /** @type {Survey | null} */
    let survey = null;
    try {
      survey = await api("connect", { ...this.#target, as: this.#work.user, resume: false }, connecting.signal);
      this.#problem = survey?.failed && reportPart(survey.html);
    } catch (error) {
      this.#problem = !connecting.signal.aborted && h("p", "problem lines", messageOf(error));
    }
    if (this.#connecting !== connecting) return;
    this.survey = survey?.tools ? survey : null;
    this.#connecting = null;
    this.#show();
    this.#onChange();
  }

  async #disconnect() {
    const findings = await api("disconnect", {});
    this.survey = null;
    this.#problem = findings.trim() && reportPart(findings);
    this.#show();
    this.#onChange();
  }

  /**
   * Makes a test's steps, after asking about the tools that may change something.
   * @param {JsonObject} test
   * @param {AbortSignal} signal
   * @returns {Promise<CallReply | null>} It is null if the user said no.
   */
  async call(test, signal) {
    const first = await api("call", { ...this.#target, test, allowed: [] }, signal);
    if (first.ask.length === 0) return first;
    const names = first.ask.map((name, i) => [i > 0 && ", ", h("code", "", name)]);
    const text = [names, ` ${first.ask.length > 1 ? "are" : "is"} not marked read-only. The call is real, and nothing undoes it.`];
    if (!(await ask("This may change data", text, "Call anyway"))) return null;
    const second = await api("call", { ...this.#target, test, allowed: first.ask }, signal);
    return { ...second, started: first.started || second.started };
  }

  #show() {
    const { survey } = this;
    const work = this.#work;
    const { profiles = [], users = [] } = this.#suites[work.suite] ?? {};
    /** @param {Partial<Work>} choice */
    const choose = async (choice) => {
      keep(Object.assign(work, choice));
      if (this.survey || this.#connecting) await this.connect();
    };
    const info = survey?.server.declaration.serverInfo;
    const state = this.#connecting
      ? [h("span", "spinner"), "Connecting…"]
      : survey
        ? [h("b", "", textOf(get(info, ["name"])) || "The server"), h("span", "muted", textOf(get(info, ["version"]))), badge("note", transports.get(survey.transport) ?? survey.transport), badge("note", survey.protocol)]
        : this.#problem ? badge("failed", "not connected") : h("span", "muted", "Not connected");
    const action = this.#connecting
      ? button("Cancel", () => this.#connecting?.abort(), { id: "connect" })
      : button(survey ? "Refresh" : "Connect", () => this.connect(), { id: "connect", className: survey ? "" : "primary" });
    fill(
      this.element,
      h(
        "div",
        "toolbar",
        h("span", { className: "state grow", role: "status" }, state),
        profiles.length > 0 && h("label", "choice", "Profile", select(optionsOf(profiles), work.profile || profiles[0], (profile) => choose({ profile }), { id: "profile" })),
        users.length > 0 && h("label", "choice", "As", select(userOptions(users), work.user, (user) => choose({ user }), { id: "user" })),
        h("span", "actions", action, survey && button("Disconnect", () => this.#disconnect())),
      ),
      this.#problem && (survey ? details("Problems in its traffic", () => this.#problem) : this.#problem),
    );
  }
}

/**
 * @param {string[]} users
 * @returns {[string, string][]}
 */
export const userOptions = (users) => [["", "the default user"], ...optionsOf([...users, "anonymous"])];
