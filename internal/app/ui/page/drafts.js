// Keeps unsaved work in the tab's own storage, which outlasts a reload.

import { api } from "./api.js";
import { showError } from "./dom.js";

/**
 * @typedef {object} Work
 * @property {Draft} draft
 * @property {string} saved The text of the file from which the draft began.
 * @property {number} suite
 * @property {number} test
 * @property {string} profile
 * @property {string} user
 * @property {string} [other] The version that was not chosen, after the file changed on disk.
 */

const prefix = "work:";

/** @type {Map<string, Work>} */
const works = new Map(
  Object.keys(sessionStorage)
    .filter((key) => key.startsWith(prefix))
    .map((key) => [key.slice(prefix.length), JSON.parse(sessionStorage[key])]),
);

/** @param {Work} work */
export const isUnsaved = (work) => work.draft.text !== work.saved;

export const unsavedNames = () => [...works.values()].filter(isUnsaved).map((work) => work.draft.name);

/**
 * @param {Draft} draft
 * @param {string} saved
 * @returns {Work}
 */
export const newWork = (draft, saved) => ({ draft, saved, suite: 0, test: 0, profile: "", user: "" });

/**
 * Returns the unsaved work on a file, or else the file as it is now.
 * @param {string} name
 */
export async function openWork(name) {
  const known = works.get(name);
  if (known && isUnsaved(known)) return known;
  const draft = await api("open", { name });
  if (!draft.version) throw new Error(`There is no file ${name}.`);
  return { ...(known ?? newWork(draft, "")), draft, saved: draft.text };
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
