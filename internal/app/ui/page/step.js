// The form of one step: its request, how its result is checked, and what is captured.

import { argumentsForm, jsonBox, schemaOf } from "./arguments.js";
import { userOptions } from "./connection.js";
import { button, checkbox, details, fill, h, input, labelled, optionsOf, select, textarea } from "./dom.js";
import { entriesOf, targetOf } from "./explore.js";
import { arrayOf, get, isObject, listOf, objectOf, textOf, unlessEmpty, withKey } from "./json.js";
import { resultView } from "./result.js";

const kinds = ["tool", "resource", "prompt"];

/** @type {[string, string][]} */
const checks = [
  ["", "It is no error"],
  ["contains", "It contains these values"],
  ["equals", "It equals this"],
  ["containsFields", "It has these fields, by type"],
  ["exactFields", "It has only these fields, by type"],
  ["matches", "Its text matches a pattern"],
  ["validJson", "It is JSON"],
  ["schema", "It fits a JSON Schema"],
  ["snapshot", "It equals a snapshot file"],
  ["error", "It is an error"],
];

/** @param {string} check */
const isSample = (check) => /^(contains|equals|exact)/.test(check);

/** A capture cannot have one of these names. */
const reserved = ["uuid", "timestamp", "tmpdir", "port", "env", "result", "text", "content", "response", "isError", "error", "arguments", "tools", "server", "protocol", "type", "count", "date", "now", "duration"];

/** Fills the places of an array's elements that were not picked. */
const anything = "<<any>>";

/**
 * Returns a sample with a value at a path, or without it if the value is undefined.
 * @param {Json | undefined} sample
 * @param {Path} path
 * @param {Json | undefined} value
 * @returns {Json | undefined}
 */
function withField(sample, [key, ...rest], value) {
  if (key === undefined) return value;
  const within = withField(get(sample, [key]), rest, value);
  if (typeof key === "string") return unlessEmpty(withKey(sample, key, within));
  const length = Math.max(arrayOf(sample).length, key + 1);
  const items = Array.from({ length }, (_, i) => (i === key ? within : get(sample, [i]))).map((item) => (item === undefined ? anything : item));
  return unlessEmpty(items.slice(0, items.findLastIndex((item) => item !== anything) + 1));
}

/**
 * @typedef {object} StepContext
 * @property {number} index
 * @property {Survey | null} survey
 * @property {string[]} users
 * @property {() => string[]} variables Those of the suite and of earlier steps.
 * @property {Result | undefined} result
 * @property {string} snapshotFile
 * @property {(step: JsonObject) => void} onChange
 * @property {() => void} redraw
 * @property {() => void} remove
 */

/**
 * @param {JsonObject} step
 * @param {StepContext} context
 */
export function stepForm(step, context) {
  const { index, survey, users, variables, result } = context;
  const id = `step-${index + 1}`;
  /**
   * @param {string} key
   * @param {Json | undefined} value
   */
  const set = (key, value) => context.onChange((step = withKey(step, key, value)));
  /** @param {JsonObject} next */
  const replace = (next) => {
    context.onChange(next);
    context.redraw();
  };
  const heading = h("div", "toolbar", h("h3", "grow", `Step ${index + 1}`), button("Remove", context.remove, { className: "small", ariaLabel: `Remove step ${index + 1}` }));
  const kind = kinds.find((one) => one in step);
  if (!kind) return h("section", "step stacked", heading, h("p", "muted", "This kind of step is edited in the YAML."));

  const target = textOf(step[kind]);
  const entries = entriesOf(survey, kind);
  const declaration = entries.find((entry) => targetOf(entry) === target)?.declaration;
  const named = { id: `${id}-target`, className: "code", ariaLabel: `The ${kind} of step ${index + 1}` };
  const targetControl =
    entries.length > 0 && kind !== "resource"
      ? select([["", `Choose a ${kind}`], ...optionsOf(entries.map(targetOf))], target, (name) => replace({ ...withKey(step, "arguments", undefined), [kind]: name }), named)
      : input(target, (text) => set(kind, text), named);
  const uris = kind === "resource" && h("datalist", { id: `${id}-uris` }, entries.map((entry) => h("option", { value: targetOf(entry) })));
  if (uris) targetControl.setAttribute("list", uris.id);
  /** @param {string} next */
  const changeKind = (next) => replace({ ...withKey(withKey(step, kind, undefined), "arguments", undefined), [next]: "" });

  const check = step.error === undefined ? (checks.find(([key]) => key in objectOf(step.result))?.[0] ?? "") : "error";
  const sampleBox = h("div", "stacked tight");
  const captures = h("div", "stacked tight");

  /** @param {string} next */
  function changeCheck(next) {
    const before = get(step.result, [check]);
    const suggested = get(result?.checks, ["result", "equals"]) ?? get(result?.checks, ["result", "contains"]);
    const starts = { matches: get(result?.checks, ["result", "matches"]) ?? "", validJson: true, snapshot: context.snapshotFile, schema: { type: "object" } };
    const start = isSample(next) ? ((isSample(check) ? unlessEmpty(before) : undefined) ?? suggested ?? {}) : get(starts, [next]);
    const others = withKey(withKey(step.result, check, undefined), "anyOrder", undefined);
    const checked = withKey(step, "result", unlessEmpty(next && next !== "error" ? withKey(others, next, start) : others));
    replace(withKey(checked, "error", next === "error" ? (result?.checks.error ?? true) : undefined));
  }

  function showSample() {
    const value = get(step.result, [check]);
    /** @param {Json | undefined} next */
    const setSample = (next) => set("result", withKey(step.result, check, next ?? ""));
    /** @param {string} text */
    const setMessage = (text) => set("error", unlessEmpty(withKey(step.error, "contains", unlessEmpty(text))) ?? true);
    const isText = (check === "matches" || check === "snapshot") && !isObject(value);
    fill(
      sampleBox,
      check === "error"
        ? labelled("Its message contains", input(textOf(get(step.error, ["contains"])), setMessage))
        : isText
          ? input(textOf(value), setSample, { className: "code", ariaLabel: check === "matches" ? "The pattern" : "The snapshot's file" })
          : check !== "" && check !== "validJson" && jsonBox(value, setSample, { ariaLabel: "The sample" }),
    );
  }

  function showCaptures() {
    const pairs = Object.entries(objectOf(step.capture)).map(([name, expression]) => [name, textOf(expression)]);
    const changed = () => set("capture", unlessEmpty(Object.fromEntries(pairs)));
    const rows = pairs.map((pair, i) =>
      h(
        "div",
        "item",
        input(pair[0], (text) => ((pair[0] = text), changed()), { className: "code short", ariaLabel: "The capture's name", id: `${id}-capture-${i}` }),
        input(pair[1], (text) => ((pair[1] = text), changed()), { className: "code", ariaLabel: "What it captures", id: `${id}-expression-${i}` }),
        button("Remove", () => (pairs.splice(i, 1), changed(), context.redraw()), { className: "small", ariaLabel: `Remove the capture ${pair[0]}` }),
      ),
    );
    fill(captures, rows.length > 0 && h("span", "label", "Captures, for later steps"), rows);
  }

  /**
   * Returns whether the step checks a field, and how to change that.
   * @param {Field} field
   * @returns {[boolean, (picked: boolean) => JsonObject]}
   */
  function checkOf({ path, expression, shown, sample }) {
    if (path.length === 0 && result?.checks.result) return [step.result !== undefined, (picked) => withKey(step, "result", picked ? result.checks.result : undefined)];
    // Under contains, any array or object would pass for an empty one.
    if (shown === "[]" || shown === "{}") {
      const assertion = `len(${expression}) == 0`;
      const others = () => listOf(step.assert).filter((one) => one !== assertion);
      return [listOf(step.assert).includes(assertion), (picked) => withKey(step, "assert", unlessEmpty(picked ? [...others(), assertion] : others()))];
    }
    const key = isSample(check) ? check : "contains";
    // A sample of types has one element, for all of an array's.
    const at = key.endsWith("Fields") ? path.map((part) => (typeof part === "number" ? 0 : part)) : path;
    const known = get(step.result, [key, ...at]);
    /** @param {boolean} picked */
    const pick = (picked) => {
      // What is left of a whole result is only a part of it.
      const partial = picked ? key : key === "equals" ? "contains" : key.replace("exact", "contains");
      const others = withKey(withKey(step.result, key, undefined), "anyOrder", undefined);
      return withKey(step, "result", unlessEmpty(withKey(others, partial, withField(get(step.result, [key]), at, picked ? sample : undefined))));
    };
    return [known !== undefined && known !== anything, pick];
  }

  /**
   * @param {Field} field
   * @param {number} i
   */
  function fieldRow(field, i) {
    const { path, expression, shown } = field;
    const [isPicked, withPick] = checkOf(field);
    /** @param {boolean} picked */
    const pick = (picked) => replace(withKey(withPick(picked), "error", undefined));
    const capture = () => {
      const word = String(path.findLast((part) => typeof part === "string") ?? "value").replace(/\W/g, "_").replace(/^(?=\d|$)/, "_");
      const taken = [...variables(), ...Object.keys(objectOf(step.capture)), ...reserved];
      let name = word;
      for (let n = 2; taken.includes(name); n++) name = word + n;
      replace(withKey(step, "capture", withKey(step.capture, name, expression)));
    };
    const isCaptured = Object.values(objectOf(step.capture)).includes(expression);
    return h(
      "div",
      "item",
      checkbox([h("code", "", expression), h("code", "muted", shown)], isPicked, pick, { id: `${id}-field-${i}` }),
      button(isCaptured ? "Captured" : "Capture", () => isCaptured || capture(), { id: `${id}-take-${i}`, className: "small", ariaLabel: `Capture ${expression}`, ariaDisabled: String(isCaptured) }),
    );
  }

  showSample();
  showCaptures();
  const assertions = listOf(step.assert).map(textOf);
  /** @param {string} text */
  const setAssertions = (text) => {
    const lines = text.split("\n").filter((line) => line.trim());
    set("assert", lines.length === 1 ? lines[0] : unlessEmpty(lines));
  };
  return h(
    "section",
    { className: "step stacked", ariaLabel: `Step ${index + 1}` },
    heading,
    h(
      "div",
      "item",
      select([["tool", "Call the tool"], ["resource", "Read the resource"], ["prompt", "Get the prompt"]], kind, changeKind, { id: `${id}-kind`, className: "short", ariaLabel: `What step ${index + 1} does` }),
      targetControl,
      uris,
      users.length > 0 && select(userOptions(users).with(0, ["", "as the test's user"]), textOf(step.as), (user) => set("as", unlessEmpty(user)), { className: "short", ariaLabel: `The user of step ${index + 1}` }),
    ),
    kind !== "resource" && target !== "" && argumentsForm(`Arguments of step ${index + 1}`, declaration && schemaOf(declaration), step.arguments, variables, (value) => set("arguments", value)),
    result?.fields.length
      ? [h("span", "label", "What came back: tick the fields to check"), h("div", { id: `${id}-fields`, className: "fields" }, result.fields.map(fieldRow)), details("The reply", () => resultView(result))]
      : result && resultView(result),
    labelled("How the result is checked", select(checks, check, changeCheck, { id: `${id}-check` })),
    sampleBox,
    captures,
    labelled("Assertions, one on each line", textarea(assertions.map((one) => one.replaceAll("\n", " ")).join("\n"), setAssertions, { className: "code", placeholder: "len(result.items) > 0" })),
  );
}
