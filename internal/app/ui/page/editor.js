// The editor: a test's form beside the YAML of its file. The YAML is what is run and saved.

import { api } from "./api.js";
import { changeList } from "./changes.js";
import { CodeEditor } from "./code.js";
import { Connection, suitePicker } from "./connection.js";
import { select } from "./controls.js";
import { ask, badge, button, count, fill, h, link, messageOf, showError } from "./dom.js";
import { addTest, forget, isUnsaved, keep, openWork } from "./drafts.js";
import { resultList } from "./findings.js";
import { isObject } from "./json.js";
import { conflictNotice, mistakeList, otherVersionNotice, variablesNotice } from "./notices.js";
import { during, runs } from "./runs.js";
import { Sync } from "./sync.js";
import { TestForm } from "./test.js";

/** @import { Work } from "./drafts.js" */

/** Ends when the last editor has put its form's changes into its draft. */
export let leaving = Promise.resolve();

/** @type {View} */
export async function editorView(name, query, signal) {
  const editor = new Editor(await openWork(name), signal);
  await editor.start(Number(query.get("line")));
  if (!signal.aborted) history.replaceState(null, "", link("edit", name));
  return editor.element;
}

class Editor {
  #isRunning = false;
  #picker = h("div", "toolbar");
  #pickerContents = "";
  #formPlace = h("div", "");
  #notices = h("div", "stacked");
  #state = h("span", { className: "actions grow", role: "status" });
  #discardButton = button("Discard", () => this.#discard());
  #mistakes = h("div", "stacked tight");
  #outcome = h("div", { className: "stacked", ariaLive: "polite" });
  #changes = h("div", "stacked");
  /** The text that was last run. */
  #outcomeText = "";
  #staleHint = h("p", "hint", "These results are from before your last change.");
  #work;
  #signal;
  #sync;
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
    this.#signal = signal;
    const sync = new Sync(
      work,
      () => this.#changing(),
      (redrawsForm) => this.#show(redrawsForm),
    );
    this.#sync = sync;
    this.#connection = new Connection(work, signal, () => this.#form.redraw());
    this.#form = new TestForm(this.#connection, signal, (test) => sync.typedTest(test));
    this.#code = new CodeEditor(
      work.draft.text,
      (text) => sync.typedText(text),
      (line) => this.#selectAt(line),
    );

    const run = button("Run this test", () => this.#run());
    const save = button("Run and save", () => this.#save(false), { className: "primary", title: "Ctrl+S" });
    const actions = h("div", "toolbar", this.#state, this.#discardButton, run, save);
    const test = h("section", { className: "card stacked", ariaLabel: "The test" }, this.#picker, this.#formPlace);
    const below = h("div", "stacked below", this.#notices, this.#mistakes, this.#outcome, this.#changes);
    const left = h("div", "stacked", this.#connection.element, test);
    const right = h("div", "stacked yaml", actions, this.#code.element, below);
    this.element = h("main", "", h("div", "workbench", left, right));

    /** @param {KeyboardEvent} event */
    const onKey = async (event) => {
      if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      await this.#save(false);
    };
    window.addEventListener("keydown", onKey, { signal });
    // The file may have changed in another program, or by a save that began before a reload.
    window.addEventListener("focus", () => sync.refresh(), { signal });
    runs.addEventListener("end", () => sync.refresh(), { signal });
    signal.addEventListener("abort", () => {
      if (sync.isTextStale) leaving = sync.refresh();
    });
  }

  /** @param {number} line Chooses the test, unless it is 0. */
  async start(line) {
    await this.#sync.refresh();
    await this.#selectAt(line);
    const isWrong = this.#sync.outline.mistakes.some((mistake) => mistake.line === line);
    requestAnimationFrame(() => (isWrong ? this.#code.focus(line) : this.#reveal()));
    this.#connection.resume().catch(showError);
  }

  get #selected() {
    return this.#sync.outline.suites?.[this.#work.suite]?.tests[this.#work.test];
  }

  #changing() {
    this.#lock();
    if (!this.#sync.isTextStale && this.#work.draft.text === this.#outcomeText) return;
    // An offer to save anyway was for the text before.
    this.#outcome.querySelector(".notice")?.remove();
    if (this.#outcome.querySelector(".group")) this.#outcome.prepend(this.#staleHint);
  }

  #lock() {
    this.#formPlace.inert = this.#sync.isFormStale;
    this.#code.lock(this.#sync.isTextStale);
  }

  #reveal() {
    if (this.#selected) this.#code.reveal(this.#selected.firstLine, this.#selected.lastLine);
  }

  /**
   * @param {number} suite
   * @param {number} test
   */
  async #select(suite, test) {
    const isOtherServer = suite !== this.#work.suite;
    this.#form.reset();
    await this.#sync.select(suite, test);
    if (isOtherServer) await this.#connection.resume();
  }

  /** @param {number} line */
  async #selectAt(line) {
    for (const [suite, { tests }] of (this.#sync.outline.suites ?? []).entries()) {
      const test = tests.findIndex(({ firstLine, lastLine }) => firstLine <= line && line <= lastLine);
      if (test < 0) continue;
      if (tests[test] !== this.#selected) await this.#select(suite, test);
      return;
    }
  }

  async #addTest() {
    this.#form.reset();
    await this.#sync.change(() => addTest(this.#work, "a new test", { tier: "tool_call", tool: "" }));
    this.#reveal();
    const name = document.getElementById("name");
    if (name instanceof HTMLInputElement && document.activeElement?.id === "new-test") name.select();
    await this.#connection.ensure();
  }

  async #deleteTest() {
    const text = `"${this.#selected?.name}" is taken out of the YAML. The file changes when you save.`;
    if (!(await ask("Delete this test?", text, "Delete"))) return;
    this.#form.reset();
    await this.#sync.change(async () => {
      const edited = await api("edit", { ...this.#sync.selection, value: null });
      this.#sync.setText(edited.text);
      this.#work.test = Math.max(this.#work.test - 1, 0);
    });
    this.#reveal();
  }

  /** @param {boolean} redrawsForm */
  #show(redrawsForm) {
    const { suites, mistakes, variables, disk } = this.#sync.outline;
    const work = this.#work;
    const { name, text } = work.draft;
    const isEdited = this.#code.setText(text);
    const own = mistakes.filter((mistake) => mistake.file === name);
    this.#code.mark(own, this.#selected);
    if (isEdited) this.#reveal();
    this.#lock();
    const state = isUnsaved(work) ? badge("warning", "unsaved") : badge("skipped", "saved");
    fill(this.#state, state, mistakes.length > 0 && badge("failed", count(mistakes.length, "mistake")));
    fill(
      this.#mistakes,
      mistakeList(mistakes, name, (line) => this.#code.focus(line)),
    );
    this.#discardButton.hidden = !isUnsaved(work);
    const choose = this.#chooseVersion.bind(this);
    const versions = disk ? conflictNotice(work, disk, choose) : otherVersionNotice(work, choose);
    fill(this.#notices, versions, variablesNotice(variables));
    if (suites) this.#connection.describe(suites);
    this.#showPicker(suites ?? []);
    if (redrawsForm) this.#showForm();
  }

  /** @param {OutlinedSuite[]} suites */
  #showPicker(suites) {
    const { suite, test } = this.#work;
    /** @type {Option[]} */
    const options = (suites[suite]?.tests ?? []).map(({ name }, i) => [String(i), name || "(no name)"]);
    // Drawing it again would close its menu.
    const contents = JSON.stringify([suites.length, suite, test, options]);
    if (contents === this.#pickerContents) return;
    this.#pickerContents = contents;
    if (!this.#selected) options.unshift([String(test), "Choose a test"]);
    /** @type {(suite: number, test: number) => Promise<void>} */
    const pick = async (...place) => {
      await this.#select(...place);
      this.#reveal();
    };
    fill(
      this.#picker,
      suitePicker(suites, suite, (other) => pick(other, 0)),
      select(options, String(test), (other) => pick(suite, Number(other)), {
        id: "test",
        className: "grow",
        ariaLabel: "Test",
      }),
      button("New test", () => this.#addTest(), { id: "new-test" }),
      this.#selected && button("Delete", () => this.#deleteTest(), { ariaLabel: "Delete this test" }),
    );
  }

  #showForm() {
    const { suites, value } = this.#sync.outline;
    if (!suites || !this.#selected || !isObject(value)) {
      const text = suites ? "Choose a test, or add a new one." : "The form comes back when the YAML can be read.";
      fill(this.#formPlace, h("p", "muted", text));
      return;
    }
    this.#form.show(value, suites[this.#work.suite], this.#selected.layer);
    if (!this.#formPlace.contains(this.#form.element)) fill(this.#formPlace, this.#form.element);
  }

  /**
   * @param {string} text
   * @param {string | undefined} other
   */
  #chooseVersion(text, other) {
    const { disk } = this.#sync.outline;
    const work = this.#work;
    fill(this.#outcome);
    return this.#sync.change(() => {
      work.other = other;
      work.saved = disk?.text ?? work.saved;
      work.draft = { ...work.draft, text, version: disk?.version ?? work.draft.version };
    });
  }

  /** @param {() => Promise<Child>} action Runs tests, and says how that went. */
  async #whileRunning(action) {
    const isFormShown = this.#formPlace.contains(this.#form.element);
    if (this.#isRunning || (isFormShown && !this.#form.element.reportValidity())) return;
    this.#isRunning = true;
    fill(this.#outcome, h("p", "toolbar muted", h("span", "spinner"), "Running…"));
    await this.#sync.refresh();
    this.#outcomeText = this.#work.draft.text;
    const outcome = await action().catch((error) => h("p", "notice failed lines", messageOf(error)));
    if (this.#signal.aborted) return;
    const isStale = this.#outcomeText !== this.#work.draft.text;
    await this.#sync.refresh();
    this.#isRunning = false;
    if (!this.#changes.hasChildNodes()) fill(this.#changes, changeList(this.#signal));
    fill(this.#outcome, isStale && this.#staleHint, outcome);
    this.#outcome.scrollIntoView({ block: "nearest" });
  }

  #run() {
    return this.#whileRunning(async () => resultList(await during(api("run", { draft: this.#sync.selection }))));
  }

  /**
   * @param {boolean} anyway
   * @returns {Promise<void>}
   */
  #save(anyway) {
    return this.#whileRunning(async () => {
      const work = this.#work;
      const { name, text } = work.draft;
      const { version, refusal, results } = await during(api("save", { ...work.draft, anyway }));
      const list = results && results.length > 0 && resultList(results);
      if (version) {
        work.saved = text;
        work.draft = { ...work.draft, version };
        keep(work);
        return [h("p", "notice passed", "Saved ", h("code", "", name), "."), list];
      }
      if (this.#signal.aborted) showError(`${name} was not saved: ${refusal}.`);
      const reason = h("span", "grow", h("b", "", "Not saved: "), `${refusal}.`);
      const offer = work.draft.text === text && button("Save anyway", () => this.#save(true));
      return [h("div", "notice failed toolbar", reason, offer), list];
    });
  }

  async #discard() {
    const work = this.#work;
    const { name } = work.draft;
    if (!(await ask("Discard your changes?", `What you have not saved of ${name} will be lost.`, "Discard"))) return;
    fill(this.#outcome);
    this.#form.reset();
    await this.#sync.change(async () => {
      work.draft = await api("open", { name });
      work.saved = work.draft.text;
    });
    if (work.draft.version || isUnsaved(work)) return;
    forget(name);
    location.assign(link("suites"));
  }
}
