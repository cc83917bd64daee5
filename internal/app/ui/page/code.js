// The YAML editor: a text box over a picture of its visible lines, with their numbers, colours and mistakes.

import { fill, h } from "./dom.js";

/** In pixels, as in ui.css. */
const lineHeight = 20;
const patterns = [
  /(?<comment>(?<=^|\s)#.*)/,
  /(?<variable><<.*?>>|\*\*\*\{#\w+\})/,
  /(?<key>[\w$.-]+(?=:(?:\s|$)))/,
  /(?<quoted>"(?:[^"\\]|\\.)*"|'[^']*')/,
];
const tokens = new RegExp(patterns.map((pattern) => pattern.source).join("|"), "g");

/** @param {string} line */
function coloured(line) {
  const element = h("span", "");
  let done = 0;
  for (const match of line.matchAll(tokens)) {
    const [className] = Object.entries(match.groups ?? {}).find(([, text]) => text) ?? [""];
    // The text is set as it is, as an escape would move it from under the caret.
    element.append(line.slice(done, match.index), h("span", { className, textContent: match[0] }));
    done = match.index + match[0].length;
  }
  element.append(line.slice(done));
  return element;
}

export class CodeEditor {
  #box = h("textarea", { ariaLabel: "The suite's YAML", wrap: "off", spellcheck: false, autocapitalize: "off" });
  #picture = h("div", { className: "picture", ariaHidden: "true" });
  element = h("div", "editor", this.#picture, this.#box);
  /** @type {Mistake[]} */
  #mistakes = [];
  /** @type {OutlinedTest | undefined} */
  #test;

  /**
   * @param {string} text
   * @param {(text: string) => void} onInput
   * @param {(line: number) => void} onClick
   */
  constructor(text, onInput, onClick) {
    const box = this.#box;
    box.value = text;
    box.oninput = () => {
      onInput(box.value);
      this.#draw();
    };
    box.onscroll = () => this.#draw();
    box.onclick = () => onClick(box.value.slice(0, box.selectionStart).split("\n").length);
    box.onkeydown = (event) => {
      if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing || box.readOnly) return;
      event.preventDefault();
      const line = box.value.slice(0, box.selectionStart).split("\n").at(-1) ?? "";
      const indent = (/^[ -]*/.exec(line)?.[0].length ?? 0) + (line.endsWith(":") ? 2 : 0);
      // No other way of adding text can be undone.
      document.execCommand("insertText", false, `\n${" ".repeat(indent)}`);
    };
    new ResizeObserver(() => this.#draw()).observe(box);
  }

  /**
   * Reports whether the text is new.
   * @param {string} text
   */
  setText(text) {
    const { value, scrollTop } = this.#box;
    if (value === text) return false;
    Object.assign(this.#box, { value: text, scrollTop });
    this.#draw();
    return true;
  }

  /** @param {boolean} isLocked */
  lock(isLocked) {
    this.#box.readOnly = isLocked;
  }

  /**
   * @param {Mistake[]} mistakes
   * @param {OutlinedTest | undefined} test
   */
  mark(mistakes, test) {
    this.#mistakes = mistakes;
    this.#test = test;
    this.#draw();
  }

  /**
   * Scrolls as little as it takes to show some lines.
   * @param {number} first
   * @param {number} last
   */
  reveal(first, last) {
    const box = this.#box;
    const margin = 3;
    const least = (last + margin) * lineHeight - box.clientHeight;
    const most = (first - margin) * lineHeight;
    box.scrollTop = Math.min(Math.max(box.scrollTop, least), most);
  }

  /** @param {number} line */
  focus(line) {
    const at = this.#box.value.split("\n", Math.max(line, 1)).join("\n").length;
    this.#box.focus();
    this.#box.setSelectionRange(at, at);
    this.reveal(line, line);
  }

  #draw() {
    const { value, scrollTop, scrollLeft, clientHeight } = this.#box;
    const first = Math.floor(scrollTop / lineHeight);
    const lines = value.split("\n", first + Math.ceil(clientHeight / lineHeight) + 1).slice(first);
    const rows = lines.map((line, i) => {
      const number = first + i + 1;
      const mistake = this.#mistakes.find((one) => one.line === number);
      const isSelected = this.#test && number >= this.#test.firstLine && number <= this.#test.lastLine;
      const text = h("span", "text", coloured(line), mistake && h("span", "remark", mistake.message));
      const tone = isSelected ? "selected" : "";
      return h("div", mistake ? "wrong" : tone, text, h("span", "number", String(number)));
    });
    fill(this.#picture, rows);
    this.#picture.style.setProperty("--top", `${first * lineHeight - scrollTop}px`);
    this.#picture.style.setProperty("--left", `${-scrollLeft}px`);
  }
}
