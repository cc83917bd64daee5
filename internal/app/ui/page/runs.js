// Follows the run that is going on, which every screen shows in the same bar.

import { api } from "./api.js";
import { badge, button, fill, h, reportPart, showError } from "./dom.js";

const pollInterval = 250;

/** Fires "status" while a run goes on, and "end" after it. */
export const runs = new EventTarget();

/** @type {Status} */
export let status = { isRunning: false, isStopping: false, done: { passed: 0, failed: 0, skipped: 0 }, total: 0, activity: "", results: [] };

const progress = h("progress", { ariaLabel: "Progress of the run" });
const activity = h("span", "activity");
const stop = button("Stop", () => api("stop", {}));
export const runBar = h("div", { className: "runbar", hidden: true }, progress, activity, stop);

/** How many requests that may start a run are waiting for their replies. */
let awaited = 0;
let isFollowing = false;

export async function follow() {
  if (isFollowing) return;
  isFollowing = true;
  try {
    for (let more = true; more; ) {
      const wasAwaited = awaited > 0;
      status = await api("status", {});
      more = status.isRunning || wasAwaited || awaited > 0;
      showProgress();
      runs.dispatchEvent(new Event("status"));
      if (more) await new Promise((resolve) => setTimeout(resolve, pollInterval));
    }
    runs.dispatchEvent(new Event("end"));
  } finally {
    isFollowing = false;
    runBar.hidden = true;
  }
}

function showProgress() {
  const { passed, failed, skipped } = status.done;
  runBar.hidden = !status.isRunning;
  Object.assign(progress, { max: status.total || 1, value: passed + failed + skipped, className: failed ? "failed" : "passed" });
  const doing = status.isStopping ? "Stopping: cleanup is running" : status.activity || "Starting";
  fill(activity, h("b", "", `${passed + failed + skipped} of ${status.total}`), failed > 0 && badge("failed", `${failed} failed`), h("span", "muted", doing));
  stop.textContent = status.isStopping ? "Stop cleanup too" : "Stop";
}

/**
 * Shows the progress of a request that runs tests.
 * @template T
 * @param {Promise<T>} request
 */
export async function during(request) {
  awaited++;
  follow().catch(showError);
  try {
    return await request;
  } finally {
    awaited--;
  }
}

/** @param {ShownResult[]} results */
export function resultList(results) {
  const maxOpen = 5;
  const failed = results.filter((result) => result.status === "failed");
  // The last to run are those that were asked for.
  const rows = [...failed.toReversed(), ...results.filter((result) => result.status !== "failed").toReversed()].map((result, i) => {
    const row = [badge(result.status), h("span", "name", result.title), h("span", "facts", result.facts)];
    if (!result.html.trim()) return h("div", "test row", row);
    const open = i < maxOpen && (result.status === "failed" || results.length === 1);
    return h("details", { className: "test", open }, h("summary", "row", row), h("div", "body", reportPart(result.html)));
  });
  return h("div", "group", rows);
}

/** @param {string} diff */
export function diffView(diff) {
  // Its first lines name the two sides, as the text around it does.
  const lines = diff.trimEnd().split("\n").slice(3);
  const tones = new Map([["+", "added"], ["-", "got"], ["@", "muted"]]);
  return h("pre", { className: "evidence diff", tabIndex: 0 }, lines.map((line) => h("div", tones.get(line[0]) ?? "", line)));
}

/**
 * Shows the snapshots and contracts that runs have found changed.
 * @param {AbortSignal} signal
 */
export function changeList(signal) {
  const list = h("div", "stacked");
  const show = async () => {
    const changes = await api("changes", {}, signal);
    fill(list, changes.length > 0 && h("h2", "", "Changed snapshots and contracts"), changes.map(card));
  };
  /** @param {Change} change */
  const card = ({ name, version, isNew, diff }) => {
    const accept = async () => {
      await api("accept", { name, version });
      fill(element, h("p", { role: "status" }, badge("passed", "saved"), " ", h("code", "", name), " Run its test again, and commit the file."));
    };
    const element = h(
      "section",
      "card change",
      h("div", "toolbar", badge("warning", isNew ? "new" : "changed"), h("code", "grow", name), button("Accept", accept, { ariaLabel: `Accept ${name}` })),
      diffView(diff),
    );
    return element;
  };
  runs.addEventListener("end", show, { signal });
  show().catch(showError);
  return list;
}

/**
 * @param {Mistake} mistake
 * @param {(place: string) => HTMLElement} place Makes the element that leads to its line.
 */
export function mistakeView({ file, line, message, source, caret }, place) {
  const runes = [...source];
  const code = source && h("pre", "", h("span", "gutter", String(line)), runes.slice(0, caret - 1).join(""), h("span", "caret"), runes.slice(caret - 1).join(""));
  return h("div", "rule error", h("p", "message lines", place(line ? `${file}:${line}` : file), " ", message), code && h("div", "source", code));
}
