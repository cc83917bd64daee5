// The editor: a test's form beside the YAML of its file. The YAML is what is run and saved.

import { api } from "./api.js";
import { CodeEditor } from "./code.js";
import { Connection } from "./connection.js";
import { ask, badge, button, count, details, fill, h, link, messageOf, select, showError } from "./dom.js";
import { forget, isUnsaved, keep, openWork } from "./drafts.js";
import { unusedName } from "./explore.js";
import { isObject } from "./json.js";
import { changeList, diffView, during, mistakeView, resultList } from "./runs.js";
import { TestForm } from "./test.js";

/** @import { Work } from "./drafts.js" */

/** How long typing must pause, in milliseconds, before the other side follows. */
const delay = 200;

class Editor {
  /** @type {Outline} */
  #outline = { suites: [], mistakes: [], variables: [], value: null, disk: null };
  /** @type {JsonObject | null} The form's test, while the YAML lacks its last change. */
  #pending = null;
  /** Changes go to mcpspec one at a time, as each builds on the text of the last. */
  #queue = Promise.resolve();
  #timer = 0;
  #isRunning = false;
  #picker = h("div", "toolbar");
  #formPlace = h("div", "");
  #notices = h("div", "stacked");
  #state = h("span", { className: "actions grow", role: "status" });
  #discardButton = button("Discard", () => this.#discard());
  #mistakes = h("div", "stacked tight");
  #outcome = h("div", { className: "stacked", ariaLive: "polite" });
  #work;
  #connection;
  #form;
  #code;
  element;

  /**
   * @param {Work} work
   * @param {AbortSignal} signal
   */
  constructor(work, signal) {
    this.#work = work;
    this.#connection = new Connection(work, signal, () => this.#form.redraw());
    this.#form = new TestForm(this.#connection, signal, (test) => this.#changed(test));
    /** @param {string} text */
    const typed = (text) => {
      this.#setDraft({ ...work.draft, text });
      this.#changed(null);
    };
    this.#code = new CodeEditor(work.draft.text, typed, (line) => this.#selectAt(line));

    const actions = h(
      "div",
      "toolbar",
      this.#state,
      this.#discardButton,
      button("Run this test", () => this.#run()),
      button("Run and save", () => this.#save(false), { className: "primary", title: "Ctrl+S" }),
    );
    const left = h("div", "stacked", this.#connection.element, h("section", { className: "card stacked", ariaLabel: "The test" }, this.#picker, this.#formPlace));
    const right = h("div", "stacked yaml", actions, this.#code.element, h("div", "stacked below", this.#notices, this.#mistakes, this.#outcome, changeList(signal)));
    this.element = h("main", "", h("div", "workbench", left, right));

    window.addEventListener("focus", () => this.#sync(false), { signal });
    /** @param {KeyboardEvent} event */
    const onKey = async (event) => {
      if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      await this.#save(false);
    };
    window.addEventListener("keydown", onKey, { signal });
    // The last change of the form must reach the draft before another screen reads it.
    signal.addEventListener("abort", () => (leaving = this.#sync(false)));
  }

  /** @param {number} line Chooses the test, unless it is 0. */
  async start(line) {
    await this.#sync(true);
    await this.#selectAt(line);
    requestAnimationFrame(() => (this.#outline.mistakes.some((mistake) => mistake.line === line) ? this.#code.focus(line) : this.#reveal()));
    this.#connection.resume().catch(showError);
  }

  /** @returns {SelectedTest} */
  get #selection() {
    const { draft, suite, test } = this.#work;
    return { ...draft, suite, test };
  }

  get #selected() {
    return this.#outline.suites?.[this.#work.suite]?.tests[this.#work.test];
  }

  /** @param {Draft} draft */
  #setDraft(draft) {
    this.#work.draft = draft;
    keep(this.#work);
    this.#code.setText(draft.text);
  }

  /** @param {JsonObject | null} test The form's, or null if the YAML was typed in. */
  #changed(test) {
    this.#pending = test;
    // The form shows an older test until it has followed the YAML.
    this.#formPlace.inert = !test;
    // An offer to save anyway was for the text before.
    this.#outcome.querySelector(".notice")?.remove();
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#sync(false), test ? 0 : delay);
  }

  /**
   * Brings the form and the YAML into line, and shows the mistakes.
   * @param {boolean} showsForm Whether the form is drawn again even if the YAML was not typed in.
   */
  #sync(showsForm) {
    clearTimeout(this.#timer);
    this.#queue = this.#queue.then(async () => {
      const value = this.#pending;
      this.#pending = null;
      let before = this.#work.draft;
      try {
        const edited = value && (await api("edit", { ...this.#selection, value }));
        if (edited && before === this.#work.draft) this.#setDraft((before = edited));
      } catch (error) {
        showError(error);
        showsForm = true;
      }
      const outline = await api("check", this.#selection);
      if (before !== this.#work.draft) return;
      this.#outline = outline;
      if (await this.#followDisk()) showsForm = true;
      this.#show(showsForm || this.#formPlace.inert);
      if (value) this.#reveal();
    }).catch(showError);
    return this.#queue;
  }

  /** Takes the file's new text if that loses nothing, and reports whether it did. */
  async #followDisk() {
    const { disk } = this.#outline;
    const work = this.#work;
    if (!disk?.version || (isUnsaved(work) && disk.text !== work.draft.text)) return false;
    work.saved = disk.text;
    this.#setDraft({ name: disk.name, text: disk.text, version: disk.version });
    this.#outline = await api("check", this.#selection);
    return true;
  }

  #reveal() {
    if (this.#selected) this.#code.reveal(this.#selected.firstLine, this.#selected.lastLine);
  }

  /**
   * @param {number} suite
   * @param {number} test
   */
  async #select(suite, test) {
    await this.#sync(false);
    const isOtherServer = suite !== this.#work.suite;
    keep(Object.assign(this.#work, { suite, test }));
    this.#form.reset();
    await this.#sync(true);
    if (isOtherServer) await this.#connection.resume();
  }

  /** @param {number} line */
  async #selectAt(line) {
    for (const [suite, { tests }] of (this.#outline.suites ?? []).entries()) {
      const test = tests.findIndex(({ firstLine, lastLine }) => firstLine <= line && line <= lastLine);
      if (test >= 0 && tests[test] !== this.#selected) return this.#select(suite, test);
    }
  }

  async #addTest() {
    await this.#sync(false);
    const { suite } = this.#work;
    const tests = this.#outline.suites?.[suite]?.tests ?? [];
    this.#setDraft(await api("edit", { ...this.#selection, test: -1, value: { name: unusedName("a new test", tests), tier: "tool_call", tool: "" } }));
    await this.#select(suite, tests.length);
    this.#reveal();
    await this.#connection.ensure();
    const name = document.getElementById("name");
    if (name instanceof HTMLInputElement && document.activeElement?.id === "new-test") name.select();
  }

  /** @param {boolean} showsForm */
  #show(showsForm) {
    const { suites, mistakes, value } = this.#outline;
    const work = this.#work;
    const own = mistakes.filter((mistake) => mistake.file === work.draft.name);
    this.#code.mark(own, this.#selected);
    fill(this.#state, isUnsaved(work) ? badge("warning", "unsaved") : badge("skipped", "saved"), mistakes.length > 0 && badge("failed", count(mistakes.length, "mistake")));
    fill(this.#mistakes, mistakes.map((mistake) => mistakeView(own.includes(mistake) ? { ...mistake, source: "" } : mistake, (place) =>
      own.includes(mistake) ? button(mistake.line ? `Line ${mistake.line}` : place, () => this.#code.focus(mistake.line), { className: "link" }) : h("code", "", place))));
    this.#discardButton.hidden = !isUnsaved(work);
    this.#showNotices();
    if (suites) this.#connection.describe(suites);

    /** @type {[string, string][]} */
    const options = (suites ?? []).flatMap(({ tests }, i) => tests.map(({ name }, j) => /** @type {[string, string]} */ ([`${i} ${j}`, name || "(no name)"])));
    /** @param {string} place */
    const pick = async (place) => {
      const [suite, test] = place.split(" ").map(Number);
      await this.#select(suite, test);
      this.#reveal();
    };
    const current = this.#selected ? `${work.suite} ${work.test}` : "";
    fill(this.#picker, select(current ? options : [["", "Choose a test"], ...options], current, pick, { id: "test", className: "grow", ariaLabel: "Test" }), button("New test", () => this.#addTest(), { id: "new-test" }));
    if (!showsForm || this.#pending) return;
    this.#formPlace.inert = false;
    if (suites && this.#selected && isObject(value)) {
      this.#form.show(value, suites[work.suite], this.#selected.layer);
      if (!this.#form.element.isConnected) fill(this.#formPlace, this.#form.element);
    } else {
      fill(this.#formPlace, h("p", "muted", suites ? "Choose a test, or add a new one." : "The form comes back when the YAML can be read."));
    }
  }

  #showNotices() {
    const { disk, variables } = this.#outline;
    const work = this.#work;
    /**
     * @param {string} text
     * @param {string | undefined} other
     */
    const choose = async (text, other) => {
      await this.#sync(false);
      Object.assign(work, { other, saved: disk?.text ?? work.saved });
      this.#setDraft({ ...work.draft, text, version: disk?.version ?? work.draft.version });
      fill(this.#outcome);
      await this.#sync(true);
    };
    const { other } = work;
    fill(
      this.#notices,
      disk &&
        h(
          "section",
          { className: "notice warning stacked", role: "alert" },
          h("p", "", h("b", "", `${work.draft.name} has ${disk.version ? "changed" : "been deleted"} on disk. `), "Choose the version to go on with; the other stays in reach."),
          disk.version !== "" && [h("p", "hint", "Lines with - are only on disk, and lines with + only in this page."), diffView(disk.diff)],
          h("div", "toolbar", button("Keep mine", () => choose(work.draft.text, disk.text || undefined)), disk.version !== "" && button("Take the file's", () => choose(disk.text, work.draft.text))),
        ),
      other !== undefined &&
        !disk &&
        h(
          "section",
          "notice note stacked",
          details("The version that you did not choose", () => h("textarea", { className: "code", value: other, readOnly: true, rows: 12, ariaLabel: "The other version" })),
          h("div", "toolbar", button("Swap them", () => choose(other, work.draft.text), { className: "small" }), button("Forget it", () => choose(work.draft.text, undefined), { className: "small" })),
        ),
      variables.length > 0 &&
        h("p", "notice note", "To run this suite outside this page, set ", variables.map((name, i) => [i > 0 && ", ", h("code", "", name)]), " in the environment. The values are not saved."),
    );
  }

  /** @param {() => Promise<void>} action Runs tests, and shows how that went. */
  async #whileRunning(action) {
    if (this.#isRunning || !this.#form.element.reportValidity()) return;
    this.#isRunning = true;
    fill(this.#outcome, h("p", "toolbar muted", h("span", "spinner"), "Running…"));
    try {
      await this.#sync(false);
      await action();
    } catch (error) {
      fill(this.#outcome, h("p", "notice failed lines", messageOf(error)));
    }
    this.#isRunning = false;
    await this.#sync(false);
    this.#outcome.scrollIntoView({ block: "nearest" });
  }

  #run() {
    return this.#whileRunning(async () => fill(this.#outcome, resultList(await during(api("run", { draft: this.#selection })))));
  }

  /** @param {boolean} anyway */
  #save(anyway) {
    return this.#whileRunning(async () => {
      const work = this.#work;
      const { name, text } = work.draft;
      const { version, refusal, results } = await during(api("save", { ...work.draft, anyway }));
      if (version) {
        work.saved = text;
        this.#setDraft({ ...work.draft, version });
      }
      const notice = version
        ? h("p", "notice passed", "Saved ", h("code", "", name), ".")
        : h("div", "notice failed toolbar", h("span", "grow", h("b", "", "Not saved: "), `${refusal}.`), button("Save anyway", () => this.#save(true)));
      fill(this.#outcome, notice, results && results.length > 0 && resultList(results));
    });
  }

  async #discard() {
    const work = this.#work;
    await this.#sync(false);
    if (!(await ask("Discard your changes?", `What you have not saved of ${work.draft.name} will be lost.`, "Discard"))) return;
    this.#setDraft({ ...work.draft, text: work.saved });
    fill(this.#outcome);
    this.#form.reset();
    if (work.draft.version) return this.#sync(true);
    forget(work.draft.name);
    location.hash = link("suites");
  }
}

/** Ends when the last editor has put its form's changes into its draft. */
export let leaving = Promise.resolve();

/** @type {View} */
export async function editorView(name, query, signal) {
  const editor = new Editor(await openWork(name), signal);
  await editor.start(Number(query.get("line")));
  history.replaceState(null, "", link("edit", name));
  return editor.element;
}
