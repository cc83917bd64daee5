// Lists the fields of a real result, to be checked or captured.

import { checkOf, isSample } from "./checks.js";
import { checkbox, input } from "./controls.js";
import { button, h } from "./dom.js";
import { get, listOf, objectOf, textOf, unlessEmpty, withKey, without } from "./json.js";
import { anything, isEmpty, pathIn, withField } from "./sample.js";

/** @import { StepContext } from "./step.js" */

/** A capture cannot have one of these names. */
const reserved = [
  "uuid",
  "timestamp",
  "tmpdir",
  "port",
  "env",
  "result",
  "text",
  "content",
  "response",
  "isError",
  "error",
  "arguments",
  "tools",
  "server",
  "protocol",
  "type",
  "count",
  "date",
  "now",
  "duration",
];

/**
 * Whether a step checks a field, and the step that does or does not.
 * @typedef {{ isPicked: boolean, toggled: () => JsonObject }} Choice
 */

/**
 * @param {Field} field
 * @param {StepContext} context
 * @returns {Choice}
 */
function pickOf(field, { step, result }) {
  const suggested = result?.checks.result;
  if (field.path.length === 0 && suggested) {
    const isPicked = step().result !== undefined;
    return { isPicked, toggled: () => withKey(step(), "result", isPicked ? undefined : suggested) };
  }
  // Under contains, any array or object would pass for an empty one.
  if (isEmpty(field)) {
    const assertion = `len(${field.expression}) == 0`;
    const isPicked = listOf(step().assert).includes(assertion);
    const others = () => listOf(step().assert).filter((one) => one !== assertion);
    return {
      isPicked,
      toggled: () => withKey(step(), "assert", unlessEmpty(isPicked ? others() : [...others(), assertion])),
    };
  }
  const check = isSample(checkOf(step())) ? checkOf(step()) : "contains";
  const path = pathIn(field, check);
  const known = get(step().result, [check, ...path]);
  const isPicked = known !== undefined && known !== anything;
  const toggled = () => {
    const sample = withField(get(step().result, [check]), path, isPicked ? undefined : field.sample);
    // What is left of a whole result is only a part of it.
    const key = isPicked ? check.replace(/equals|exact/, "contains") : check;
    return withKey(step(), "result", unlessEmpty(withKey(without(step().result, check, "anyOrder"), key, sample)));
  };
  return { isPicked, toggled };
}

/**
 * @param {Field} field
 * @param {StepContext} context
 */
function withCapture({ path, expression }, { step, variables }) {
  const key = path.findLast((part) => typeof part === "string") ?? "value";
  const word = key.replace(/\W/g, "_").replace(/^(?=\d|$)/, "_");
  const taken = [...variables(), ...Object.keys(objectOf(step().capture)), ...reserved];
  let name = word;
  for (let n = 2; taken.includes(name); n++) name = word + n;
  return withKey(step(), "capture", withKey(step().capture, name, expression));
}

/**
 * @param {Field[]} fields
 * @param {StepContext} context
 */
export function fieldList(fields, context) {
  const { id, step, replace } = context;
  const rows = fields.map((field, i) => {
    const { expression, shown } = field;
    const { isPicked, toggled } = pickOf(field, context);
    const label = [h("code", "", expression), h("code", "muted", shown)];
    const box = checkbox(label, isPicked, () => replace(without(toggled(), "error")), { id: `${id}-field-${i}` });
    const isCaptured = Object.values(objectOf(step().capture)).includes(expression);
    const capture = () => {
      if (!isCaptured) replace(withCapture(field, context));
    };
    const properties = { className: "small", ariaLabel: `Capture ${expression}`, ariaDisabled: String(isCaptured) };
    return h("div", "item", box, button(isCaptured ? "Captured" : "Capture", capture, properties));
  });
  return [
    h("span", "label", "What came back: tick the fields to check"),
    h("div", { id: `${id}-fields`, className: "fields" }, rows),
  ];
}

/** @param {StepContext} context */
export function captureList({ id, step, set, replace }) {
  const pairs = Object.entries(objectOf(step().capture));
  const captures = () => unlessEmpty(Object.fromEntries(pairs));
  const rows = pairs.map((pair, i) => {
    /** @param {0 | 1} part */
    const setter = (part) => (/** @type {string} */ text) => {
      pair[part] = text;
      set("capture", captures());
    };
    const remove = () => {
      pairs.splice(i, 1);
      replace(withKey(step(), "capture", captures()));
      document.getElementById(`${id}-assertions`)?.focus();
    };
    return h(
      "div",
      "item",
      input(pair[0], setter(0), { className: "code short", ariaLabel: "The capture's name" }),
      input(textOf(pair[1]), setter(1), { className: "code", ariaLabel: "What it captures" }),
      button("Remove", remove, { className: "small", ariaLabel: `Remove the capture ${pair[0]}` }),
    );
  });
  return rows.length > 0 && h("div", "stacked tight", h("span", "label", "Captures, for later steps"), rows);
}
