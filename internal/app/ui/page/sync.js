// Keeps a file's text and the form of its chosen test in line. Changes go to
// mcpspec one at a time, as each builds on the text of the last.

import { api } from "./api.js";
import { isAborted, showError } from "./dom.js";
import { isUnsaved, keep } from "./drafts.js";

/** @import { Work } from "./drafts.js" */

/** How long typing in the YAML must pause, in milliseconds, before the form follows. */
const delay = 200;

export class Sync {
  /** @type {Outline} */
  outline = { suites: [], mistakes: [], variables: [], value: null, disk: null };
  /** Whether the form shows an older test than the text has, so that it must not be used. */
  isFormStale = true;
  #queue = Promise.resolve();
  /** The text that the outline is of. */
  #outlined = "";
  /** How many calls of change and of select are under way. */
  #changes = 0;
  #selections = 0;
  #timer = 0;
  #work;
  #onBusy;
  #onOutline;

  /**
   * @param {Work} work
   * @param {() => void} onBusy Is told when isFormStale or isTextStale may have become true.
   * @param {(redrawsForm: boolean) => void} onOutline
   */
  constructor(work, onBusy, onOutline) {
    this.#work = work;
    this.#onBusy = onBusy;
    this.#onOutline = onOutline;
  }

  /** Whether the text is about to be replaced, so that what is typed into it would be lost. */
  get isTextStale() {
    return this.#work.pending !== undefined || this.#changes > 0;
  }

  /** @returns {SelectedTest} */
  get selection() {
    const { draft, suite, test } = this.#work;
    return { ...draft, suite, test };
  }

  /** @param {string} text */
  setText(text) {
    this.#work.draft = { ...this.#work.draft, text };
    keep(this.#work);
  }

  /** @param {string} text */
  typedText(text) {
    this.setText(text);
    this.isFormStale = true;
    this.#refreshIn(delay);
  }

  /** @param {JsonObject} test */
  typedTest(test) {
    this.#work.pending = test;
    keep(this.#work);
    this.#refreshIn(0);
  }

  /** @param {number} milliseconds */
  #refreshIn(milliseconds) {
    this.#onBusy();
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.refresh(), milliseconds);
  }

  /** Ends when the text has the form's last change, and the outline is of that text. */
  refresh() {
    return this.#enqueue(async () => {
      if (this.#work.pending) await this.#applyForm();
      else await this.#check();
    });
  }

  /**
   * Changes the text. Meanwhile neither side can be typed in.
   * @param {() => unknown} action
   */
  change(action) {
    this.isFormStale = true;
    this.#changes++;
    this.#onBusy();
    return this.#enqueue(async () => {
      try {
        await this.#applyForm();
        await action();
        keep(this.#work);
      } finally {
        this.#changes--;
        await this.#check();
      }
    });
  }

  /**
   * Chooses another test. The text stays open to typing, as a click in it comes here.
   * @param {number} suite
   * @param {number} test
   */
  select(suite, test) {
    this.isFormStale = true;
    this.#selections++;
    this.#onBusy();
    return this.#enqueue(async () => {
      await this.#applyForm().finally(() => this.#selections--);
      keep(Object.assign(this.#work, { suite, test }));
      await this.#check();
    });
  }

  /** @param {() => Promise<void>} task */
  #enqueue(task) {
    clearTimeout(this.#timer);
    const run = async () => {
      await task().catch(showError);
      const isSettled = !this.isTextStale && this.#selections === 0 && this.#outlined === this.#work.draft.text;
      const redrawsForm = this.isFormStale && isSettled;
      if (redrawsForm) this.isFormStale = false;
      this.#onOutline(redrawsForm);
    };
    this.#queue = this.#queue.then(run).catch(showError);
    return this.#queue;
  }

  async #applyForm() {
    const work = this.#work;
    const value = work.pending;
    if (!value) return;
    try {
      const { text, outline } = await api("edit", { ...this.selection, value });
      work.draft = { ...work.draft, text };
      this.outline = outline;
      this.#outlined = text;
    } catch (error) {
      // A reload ends the request, and the next page makes it again.
      if (isAborted(error)) throw error;
      showError(error);
      this.isFormStale = true;
    }
    if (work.pending === value) work.pending = undefined;
    keep(work);
  }

  async #check() {
    const work = this.#work;
    const { draft } = work;
    const outline = await api("check", this.selection);
    if (draft !== work.draft) return;
    this.outline = outline;
    this.#outlined = draft.text;
    // The file's new text is taken if that loses nothing.
    const { disk } = outline;
    if (!disk?.version || work.pending || (isUnsaved(work) && disk.diff !== "")) return;
    work.draft = { name: disk.name, text: disk.text, version: disk.version };
    work.saved = disk.text;
    keep(work);
    this.isFormStale = true;
    this.#changes++;
    this.#onBusy();
    await this.#check().finally(() => this.#changes--);
  }
}
