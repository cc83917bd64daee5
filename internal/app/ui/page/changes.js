// Shows differences, and the snapshots and contracts that wait to be accepted.

import { api } from "./api.js";
import { badge, button, fill, h, showError } from "./dom.js";
import { runs } from "./runs.js";

/** @param {string} diff */
export function diffView(diff) {
  // Its first lines name the two sides, as the text around it does.
  const lines = diff.trimEnd().split("\n").slice(3);
  const tones = new Map([
    ["+", "added"],
    ["-", "got"],
    ["@", "muted"],
  ]);
  return h(
    "pre",
    { className: "evidence diff", tabIndex: 0 },
    lines.map((line) => h("div", tones.get(line[0]) ?? "", line)),
  );
}

/**
 * Shows the snapshots and contracts that runs have found changed.
 * @param {AbortSignal} signal
 */
export function changeList(signal) {
  const list = h("div", "stacked");
  let shown = "";
  const show = async () => {
    const changes = await api("changes", {}, signal);
    if (JSON.stringify(changes) === shown) return;
    shown = JSON.stringify(changes);
    fill(list, changes.length > 0 && h("h2", "", "Changed snapshots and contracts"), changes.map(card));
  };
  /** @param {Change} change */
  const card = ({ name, version, isNew, diff }) => {
    const accept = async () => {
      await api("accept", { name, version });
      fill(
        element,
        h(
          "p",
          { role: "status" },
          badge("passed", "saved"),
          " ",
          h("code", "", name),
          " Run its test again, and commit the file.",
        ),
      );
    };
    const element = h(
      "section",
      "card change",
      h(
        "div",
        "toolbar",
        badge("warning", isNew ? "new" : "changed"),
        h("code", "grow", name),
        button("Accept", accept, { ariaLabel: `Accept ${name}` }),
      ),
      diffView(diff),
    );
    return element;
  };
  runs.addEventListener("end", show, { signal });
  show().catch(showError);
  return list;
}
