// Keeps unsaved work in the tab's own storage, which outlasts a reload.

import { api } from "./api.js";
import { showError } from "./dom.js";
import { parse } from "./json.js";

/**
 * @typedef {object} Work
 * @property {Draft} draft
 * @property {string} saved The text of the file from which the draft began.
 * @property {number} suite
 * @property {number} test
 * @property {string} profile
 * @property {string} user
 * @property {JsonObject} [pending] The form's test, while the draft lacks its last change.
 * @property {string} [other] The version that was not chosen, after the file changed on disk.
 */

const prefix = "work:";

/** @type {Map<string, Work>} */
const works = new Map(
  Object.keys(sessionStorage)
    .filter((key) => key.startsWith(prefix))
    .map((key) => [key.slice(prefix.length), /** @type {Work} */ (parse(sessionStorage[key]))]),
);

/** @param {Work} work */
export const isUnsaved = (work) => work.draft.text !== work.saved || work.pending !== undefined;

export const unsavedDrafts = () => [...works.values()].filter(isUnsaved).map((work) => work.draft);

export const unsavedNames = () => unsavedDrafts().map((draft) => draft.name);

// The storage ends with the tab.
window.addEventListener("beforeunload", (event) => {
  if (unsavedDrafts().length > 0) event.preventDefault();
});

/**
 * @param {Draft} draft
 * @param {string} saved
 * @returns {Work}
 */
export const newWork = (draft, saved) => ({ draft, saved, suite: 0, test: 0, profile: "", user: "" });

/**
 * Returns the unsaved work on a file, or else the file as it is now. A file has one Work, as a save can outlast its screen.
 * @param {string} name
 */
export async function openWork(name) {
  const known = works.get(name);
  if (known && isUnsaved(known)) return known;
  const draft = await api("open", { name });
  if (!draft.version) throw new Error(`There is no file ${name}.`);
  const work = Object.assign(known ?? newWork(draft, ""), { draft, saved: draft.text });
  works.set(name, work);
  return work;
}

/** @param {Work} work */
export function keep(work) {
  works.set(work.draft.name, work);
  // A saved text is read from disk again, so it takes no room here.
  const stored = isUnsaved(work) ? work : { ...work, saved: "", draft: { ...work.draft, text: "" } };
  try {
    sessionStorage.setItem(prefix + work.draft.name, JSON.stringify(stored));
  } catch {
    showError("This text is too large for the browser to keep over a reload. Save it before you reload.");
  }
}

/** @param {string} name */
export function forget(name) {
  works.delete(name);
  sessionStorage.removeItem(prefix + name);
}

/**
 * Adds a test to the chosen suite under a name that is free, and chooses it.
 * @param {Work} work
 * @param {string} name
 * @param {JsonObject} test
 */
export async function addTest(work, name, test) {
  const selection = { ...work.draft, suite: work.suite, test: -1 };
  const tests = (await api("check", selection)).suites?.[work.suite]?.tests ?? [];
  const taken = new Set(tests.map((one) => one.name));
  let unused = name;
  for (let n = 2; taken.has(unused); n++) unused = `${name} ${n}`;
  const { text } = await api("edit", { ...selection, value: { name: unused, ...test } });
  work.draft = { ...work.draft, text };
  work.test = tests.length;
  keep(work);
}
