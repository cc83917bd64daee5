// The server of the open suite, which the explorer and the editor share.

import { api } from "./api.js";
import { optionsOf, select } from "./controls.js";
import { ask, badge, button, codeList, details, fill, h, messageOf, reportPart } from "./dom.js";
import { keep } from "./drafts.js";
import { objectOf, textOf } from "./json.js";

/** @import { Work } from "./drafts.js" */

let isAskedFor = false;

/** Has the next screen connect at once. It is no part of the address, since a link must start nothing. */
export function connectNext() {
  isAskedFor = true;
}

const transports = new Map([
  ["stdio", "stdio"],
  ["http", "Streamable HTTP"],
  ["sse", "HTTP+SSE"],
]);

export class Connection {
  /** @type {Survey | null} */
  survey = null;
  element = h("section", { className: "card connection", ariaLabel: "The server" });
  /** @type {Pick<OutlinedSuite, "profiles" | "users">} */
  #names = { profiles: [], users: [] };
  /** @type {AbortController | null} */
  #connecting = null;
  /** @type {Child} */
  #problem = null;
  #attempts = 0;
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
    const work = this.#work;
    const before = JSON.stringify(this.#names);
    // What was chosen may be gone from the YAML.
    work.suite = Math.max(Math.min(work.suite, suites.length - 1), 0);
    const { profiles = [], users = [] } = suites[work.suite] ?? {};
    if (!profiles.includes(work.profile)) work.profile = "";
    if (users.length === 0 || !userOptions(users).some(([user]) => user === work.user)) work.user = "";
    this.#names = { profiles, users };
    if (JSON.stringify(this.#names) !== before || this.element.childElementCount === 0) this.#show();
  }

  /** Takes up an earlier connection to the same server, if there was one. */
  async resume() {
    if (isAskedFor) {
      isAskedFor = false;
      await this.connect();
      return;
    }
    const request = { ...this.#target, as: this.#work.user, resume: true };
    const attempts = this.#attempts;
    // A mistake in the suite is shown when the user connects.
    const survey = await api("connect", request, this.#signal).catch(() => null);
    if (attempts !== this.#attempts) return;
    this.survey = survey;
    this.#show();
    this.#onChange();
  }

  /** Connects unless that has been done or is being done. */
  async ensure() {
    if (!this.survey && !this.#connecting) await this.connect();
  }

  async connect() {
    this.#connecting?.abort();
    const connecting = new AbortController();
    this.#connecting = connecting;
    this.#attempts++;
    // A server that hangs as it starts must not hold up the next screen.
    const signal = AbortSignal.any([connecting.signal, this.#signal]);
    this.#problem = null;
    this.#show();
    /** @type {Survey | null} */
    let survey = null;
    try {
      survey = await api("connect", { ...this.#target, as: this.#work.user, resume: false }, signal);
      this.#problem = survey?.failed && reportPart(survey.html);
    } catch (error) {
      this.#problem = !signal.aborted && h("p", "problem lines", messageOf(error));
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
    const verb = first.ask.length > 1 ? "are" : "is";
    const text = [codeList(first.ask), ` ${verb} not marked read-only. The call is real, and nothing undoes it.`];
    if (!(await ask("This may change data", text, "Call anyway"))) return null;
    const second = await api("call", { ...this.#target, test, allowed: first.ask }, signal);
    return { ...second, started: first.started || second.started };
  }

  #state() {
    const { survey } = this;
    if (this.#connecting) return [h("span", "spinner"), "Connecting…"];
    if (!survey) return this.#problem ? badge("failed", "not connected") : h("span", "muted", "Not connected");
    const { name, version } = objectOf(survey.server.declaration.serverInfo);
    return [
      h("b", "", textOf(name) || "The server"),
      h("span", "muted", textOf(version)),
      badge("note", transports.get(survey.transport) ?? survey.transport),
      badge("note", survey.protocol),
    ];
  }

  #show() {
    const { survey } = this;
    const work = this.#work;
    const { profiles, users } = this.#names;
    /** @param {Partial<Work>} choice */
    const choose = async (choice) => {
      keep(Object.assign(work, choice));
      if (this.survey || this.#connecting) await this.connect();
    };
    const profileMenu = select(optionsOf(profiles), work.profile || profiles[0], (profile) => choose({ profile }), {
      id: "profile",
    });
    const userMenu = select(userOptions(users), work.user, (user) => choose({ user }), { id: "user" });
    const action = this.#connecting
      ? button("Cancel", () => this.#connecting?.abort(), { id: "connect" })
      : button(survey ? "Refresh" : "Connect", () => this.connect(), {
          id: "connect",
          className: survey ? "" : "primary",
        });
    fill(
      this.element,
      h(
        "div",
        "toolbar",
        h("span", { className: "state grow", role: "status" }, this.#state()),
        profiles.length > 0 && h("label", "choice", "Profile", profileMenu),
        users.length > 0 && h("label", "choice", "As", userMenu),
        h("span", "actions", action, survey && button("Disconnect", () => this.#disconnect())),
      ),
      this.#problem && (survey ? details("Problems in its traffic", () => this.#problem) : this.#problem),
    );
  }
}

/**
 * @param {string[]} users
 * @returns {Option[]}
 */
export const userOptions = (users) => [["", "the default user"], ...optionsOf([...users, "anonymous"])];

/**
 * Chooses among the suites of a file, if it has several.
 * @param {OutlinedSuite[]} suites
 * @param {number} current
 * @param {(suite: number) => unknown} onChange
 */
export function suitePicker(suites, current, onChange) {
  /** @type {Option[]} */
  const options = suites.map((_, i) => [String(i), `Suite ${i + 1} of ${suites.length} in this file`]);
  return (
    suites.length > 1 && select(options, String(current), (index) => onChange(Number(index)), { ariaLabel: "Suite" })
  );
}
