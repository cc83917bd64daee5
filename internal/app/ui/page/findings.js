// Shows the results of tests, and the mistakes of a suite.

import { badge, h, reportPart } from "./dom.js";

/** @param {ShownResult[]} results */
export function resultList(results) {
  const maxOpen = 5;
  const failed = results.filter((result) => result.status === "failed");
  const others = results.filter((result) => result.status !== "failed");
  // The last to run are those that were asked for.
  const rows = [...others, ...failed].toReversed().map((result, i) => {
    const row = [badge(result.status), h("span", "name", result.title), h("span", "facts", result.facts)];
    if (!result.html.trim()) return h("div", "test row", row);
    const open = i < maxOpen && (result.status === "failed" || results.length === 1);
    return h(
      "details",
      { className: "test", open },
      h("summary", "row", row),
      h("div", "body", reportPart(result.html)),
    );
  });
  return h("div", "group", rows);
}

/**
 * @param {Mistake} mistake
 * @param {(place: string) => HTMLElement} place Makes the element that leads to its line.
 */
export function mistakeView({ file, line, message, source, caret }, place) {
  const runes = [...source];
  const before = runes.slice(0, caret - 1).join("");
  const after = runes.slice(caret - 1).join("");
  const code = source && h("pre", "", h("span", "gutter", String(line)), before, h("span", "caret"), after);
  return h(
    "div",
    "rule error",
    h("p", "message lines", place(line ? `${file}:${line}` : file), " ", message),
    code && h("div", "source", code),
  );
}
