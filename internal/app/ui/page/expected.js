// Chooses the tools that a test expects.

import { checkbox, input } from "./controls.js";
import { button, count, details, fill, h } from "./dom.js";
import { entriesOf, targetOf } from "./entries.js";

/**
 * @param {Survey | null} survey
 * @param {string[]} expected
 * @param {(names: string[]) => void} onChange
 */
export function expectedToolsForm(survey, expected, onChange) {
  const chosen = new Set(expected);
  const names = [...new Set([...entriesOf(survey, "tool").map(targetOf), ...chosen])];
  const total = h("span", "muted");
  const boxes = h("div", { className: "fields columns", id: "expected-boxes" });
  const search = input("", showBoxes, {
    type: "search",
    placeholder: "Find",
    ariaLabel: "Find a tool",
    className: "short",
  });
  const found = () => names.filter((name) => name.toLowerCase().includes(search.value.toLowerCase()));
  const showTotal = () => fill(total, chosen.size > 0 ? count(chosen.size, "tool") : "none");

  /**
   * @param {string[]} some
   * @param {boolean} isChosen
   */
  function choose(some, isChosen) {
    for (const name of some) {
      if (isChosen) chosen.add(name);
      else chosen.delete(name);
    }
    onChange([...chosen]);
    showTotal();
  }

  function showBoxes() {
    /** @param {string} name */
    const box = (name) => checkbox(h("code", "", name), chosen.has(name), (isChosen) => choose([name], isChosen));
    fill(boxes, found().map(box));
  }

  /**
   * @param {string} label
   * @param {boolean} isChosen
   */
  function forAll(label, isChosen) {
    const chooseAll = () => {
      choose(found(), isChosen);
      showBoxes();
    };
    return button(label, chooseAll, { className: "small" });
  }

  function content() {
    const none = survey ? "The server declares no tools." : "Connect to choose among the server's tools.";
    if (names.length === 0) return h("p", "muted", none);
    showBoxes();
    return h("div", "stacked tight", h("div", "toolbar", search, forAll("All", true), forAll("None", false)), boxes);
  }

  showTotal();
  return details(["Expected tools ", total], content, { id: "expected" });
}
