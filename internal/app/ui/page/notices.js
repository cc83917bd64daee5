// What the editor says below the YAML: mistakes, the file's other version, and variables to set.

import { diffView } from "./changes.js";
import { button, codeList, details, h } from "./dom.js";
import { mistakeView } from "./findings.js";

/** @import { Work } from "./drafts.js" */

/**
 * Goes on with one text, and keeps another in reach.
 * @typedef {(text: string, other: string | undefined) => unknown} Chooser
 */

/**
 * @param {Mistake[]} mistakes
 * @param {string} name That of the open file.
 * @param {(line: number) => void} goTo
 */
export function mistakeList(mistakes, name, goTo) {
  return mistakes.map((mistake) => {
    const { file, line } = mistake;
    if (file !== name) return mistakeView(mistake, (place) => h("code", "", place));
    return mistakeView({ ...mistake, source: "" }, (place) =>
      button(line ? `Line ${line}` : place, () => goTo(line), { className: "link" }),
    );
  });
}

/**
 * @param {Work} work
 * @param {NonNullable<Outline["disk"]>} disk
 * @param {Chooser} choose
 */
export function conflictNotice(work, disk, choose) {
  const exists = disk.version !== "";
  const title = h("b", "", `${work.draft.name} has ${exists ? "changed" : "been deleted"} on disk. `);
  const keepMine = button("Keep mine", () => choose(work.draft.text, disk.text || undefined));
  const takeTheirs = button("Take the file's", () => choose(disk.text, work.draft.text));
  return h(
    "section",
    { className: "notice warning stacked", role: "alert" },
    h("p", "", title, "Choose the version to go on with; the other stays in reach."),
    exists && [
      h("p", "hint", "Lines with - are only on disk, and lines with + only in this page."),
      diffView(disk.diff),
    ],
    h("div", "toolbar", keepMine, exists && takeTheirs),
  );
}

/**
 * @param {Work} work
 * @param {Chooser} choose
 */
export function otherVersionNotice(work, choose) {
  const { other } = work;
  if (other === undefined) return null;
  const text = () =>
    h("textarea", { className: "code", value: other, readOnly: true, rows: 12, ariaLabel: "The other version" });
  const swap = button("Swap them", () => choose(other, work.draft.text), { className: "small" });
  const drop = button("Forget it", () => choose(work.draft.text, undefined), { className: "small" });
  return h(
    "section",
    "notice note stacked",
    details("The version that you did not choose", text, { id: "other" }),
    h("div", "toolbar", swap, drop),
  );
}

/** @param {string[]} names */
export function variablesNotice(names) {
  const text = [
    "To run this suite outside this page, set ",
    codeList(names),
    " in the environment. The values are not saved.",
  ];
  return names.length > 0 && h("p", "notice note", text);
}
