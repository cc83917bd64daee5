// Chooses how a step's result is checked, and edits what it is compared with.

import { input, jsonBox, labelled, select, textarea } from "./controls.js";
import { get, isObject, listOf, objectOf, textOf, unlessEmpty, withKey, without } from "./json.js";
import { sampleOf } from "./sample.js";

/** @import { StepContext } from "./step.js" */

/** @type {Option[]} */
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
export const isSample = (check) => /^(contains|equals|exact)/.test(check);

/**
 * Returns the first of the checks that a step has.
 * @param {JsonObject} step
 */
export function checkOf(step) {
  if (step.error !== undefined) return "error";
  return checks.find(([key]) => key in objectOf(step.result))?.[0] ?? "";
}

/**
 * Returns the value with which a check begins.
 * @param {string} check
 * @param {StepContext} context
 * @returns {Json | undefined}
 */
function firstValue(check, { step, result, snapshotFile }) {
  const old = checkOf(step());
  const suggested = objectOf(result?.checks.result);
  if (!isSample(check)) {
    return { matches: suggested.matches ?? "", validJson: true, snapshot: snapshotFile, schema: { type: "object" } }[
      check
    ];
  }
  const picked = isSample(old) ? unlessEmpty(get(step().result, [old])) : undefined;
  // A whole result is wanted, of which picked fields are only a part.
  const isWhole = check === "equals" || check === "exactFields";
  const whole = isWhole && result?.fields.length ? sampleOf(result.fields, check) : undefined;
  return whole ?? picked ?? suggested.equals ?? suggested.contains ?? {};
}

/**
 * @param {string} check
 * @param {StepContext} context
 */
function withCheck(check, context) {
  const step = context.step();
  const others = without(step.result, checkOf(step), "anyOrder");
  const result = check === "" || check === "error" ? others : withKey(others, check, firstValue(check, context));
  const error = check === "error" ? (context.result?.checks.error ?? true) : undefined;
  return withKey(withKey(step, "result", unlessEmpty(result)), "error", error);
}

/**
 * @param {string} check
 * @param {StepContext} context
 */
function valueControl(check, { id, step, set }) {
  if (check === "" || check === "validJson") return null;
  if (check === "error") {
    /** @param {string} text */
    const setMessage = (text) =>
      set("error", unlessEmpty(withKey(step().error, "contains", unlessEmpty(text))) ?? true);
    return labelled(
      "Its message contains",
      input(textOf(get(step().error, ["contains"])), setMessage, { id: `${id}-message` }),
    );
  }
  const value = get(step().result, [check]);
  /** @param {Json | undefined} next */
  const setValue = (next) => set("result", withKey(step().result, check, next === undefined ? "" : next));
  const label = { matches: "The pattern", snapshot: "The snapshot's file" }[check];
  if (label && !isObject(value)) return input(textOf(value), setValue, { className: "code", ariaLabel: label });
  return jsonBox(value, setValue, { ariaLabel: "The sample" });
}

/** @param {StepContext} context */
export function checkForm(context) {
  const check = checkOf(context.step());
  const menu = select(checks, check, (next) => context.replace(withCheck(next, context)), {
    id: `${context.id}-check`,
  });
  return [labelled("How the result is checked", menu), valueControl(check, context)];
}

/** @param {StepContext} context */
export function assertionsBox({ id, step, set }) {
  const assertions = listOf(step().assert).map((one) => textOf(one).replaceAll("\n", " "));
  /** @param {string} text */
  const read = (text) => {
    const lines = text.split("\n").filter((line) => line.trim());
    set("assert", lines.length === 1 ? lines[0] : unlessEmpty(lines));
  };
  const properties = { id: `${id}-assertions`, className: "code", placeholder: "len(result.items) > 0" };
  return labelled("Assertions, one on each line", textarea(assertions.join("\n"), read, properties));
}
