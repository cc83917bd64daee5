// Follows the run that is going on, which every screen shows in the same bar.

import { api } from "./api.js";
import { badge, button, fill, h, showError } from "./dom.js";

const pollInterval = 250;

/** Fires "status" while a run goes on, and "end" after it. */
export const runs = new EventTarget();

/** @type {Status} */
export let status = {
  isRunning: false,
  isStopping: false,
  done: { passed: 0, failed: 0, skipped: 0 },
  total: 0,
  activity: "",
  results: [],
};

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
    for (let more = true; more;) {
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
  const done = passed + failed + skipped;
  Object.assign(progress, { max: status.total || 1, value: done, className: failed ? "failed" : "passed" });
  const doing = status.isStopping ? "Stopping: cleanup is running" : status.activity || "Starting";
  fill(
    activity,
    h("b", "", `${done} of ${status.total}`),
    failed > 0 && badge("failed", `${failed} failed`),
    h("span", "muted", doing),
  );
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

/** @param {Partial<TestKey>} key What it leaves out is not narrowed. */
export const run = (key) => during(api("run", key));
