// The controls of a form.

import { fill, h, messageOf } from "./dom.js";
import { format, parse, unlessEmpty } from "./json.js";

/**
 * @param {Option[]} options Each value with its label. The current value is added if they lack it.
 * @param {string} value
 * @param {(value: string) => unknown} onChange
 * @param {Properties} [properties]
 */
export function select(options, value, onChange, properties) {
  const all = options.some(([known]) => known === value) ? options : [[value, value], ...options];
  const element = h(
    "select",
    { ...properties },
    all.map(([known, label]) => h("option", { value: known, selected: known === value }, label)),
  );
  element.onchange = () => onChange(element.value);
  return element;
}

/**
 * @param {string[]} names
 * @returns {Option[]}
 */
export const optionsOf = (names) => names.map((name) => [name, name]);

/**
 * @param {string} value
 * @param {(value: string) => unknown} onInput
 * @param {Properties} [properties]
 */
export function input(value, onInput, properties) {
  const element = h("input", { value, spellcheck: false, autocomplete: "off", ...properties });
  element.oninput = () => onInput(element.value);
  return element;
}

/**
 * @param {string} value
 * @param {(value: string) => unknown} onInput
 * @param {Properties} [properties]
 */
export function textarea(value, onInput, properties) {
  const element = h("textarea", {
    value,
    spellcheck: false,
    rows: Math.min(value.split("\n").length, 12),
    ...properties,
  });
  element.oninput = () => onInput(element.value);
  return element;
}

/**
 * @param {Child} label
 * @param {boolean} checked
 * @param {(checked: boolean) => unknown} onChange
 * @param {Properties} [properties]
 */
export function checkbox(label, checked, onChange, properties) {
  const box = h("input", { type: "checkbox", checked, ...properties });
  box.onchange = () => onChange(box.checked);
  return h("label", "choice", box, label);
}

/**
 * A row of radio buttons.
 * @param {string} name Names the group, for the browser and for a screen reader.
 * @param {[string, Child][]} options
 * @param {string} value
 * @param {(value: string) => unknown} onChange
 */
export function segments(name, options, value, onChange) {
  const group = name.replaceAll(" ", "-");
  const radios = options.map(([known, label]) =>
    h(
      "label",
      "",
      h("input", {
        type: "radio",
        name: group,
        id: `${group}-${known}`,
        checked: known === value,
        onchange: () => onChange(known),
      }),
      label,
    ),
  );
  return h("div", { className: "segments", role: "radiogroup", ariaLabel: name }, radios);
}

/**
 * @param {Child} label
 * @param {HTMLElement} control
 * @param {Child} [hint]
 */
export const labelled = (label, control, hint) =>
  h("label", "field", h("span", "label", label), control, hint && h("span", "hint", hint));

/**
 * A text box for JSON. While its text is invalid it says why, and keeps its form from being sent.
 * @param {Json | undefined} value
 * @param {(value: Json | undefined) => void} set
 * @param {Properties} properties
 * @param {boolean} [takesText] Whether plain text is taken as a string.
 */
export function jsonBox(value, set, properties, takesText) {
  const problem = h("span", "problem");
  /** @param {string} text */
  const read = (text) => {
    let message = "";
    try {
      const trimmed = text.trim();
      const isVariable = /^<<.*>>$/.test(trimmed);
      set(trimmed === "" || isVariable ? unlessEmpty(trimmed) : parse(text));
    } catch (error) {
      if (takesText && !/^\s*["[{]/.test(text)) set(text);
      else message = `This is not JSON: ${messageOf(error)}`;
    }
    box.setCustomValidity(message);
    fill(problem, message);
  };
  const box = textarea(format(value), read, { className: "code", ...properties });
  return h("div", "grow stacked tight", box, problem);
}
