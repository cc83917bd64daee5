// Reads and changes the tier and the steps of a test.

import { arrayOf, objectOf, only, textOf, unlessEmpty, withKey, without } from "./json.js";

const actions = ["tool", "resource", "prompt", "request", "wait", "exec", "flow"];
const stepKeys = [
  ...actions,
  "with",
  "arguments",
  "task",
  "cancelAfter",
  "result",
  "error",
  "assert",
  "capture",
  "poll",
  "allowUnknownArguments",
];
const listKeys = ["expectedTools", "forbiddenTools", "expectedResources", "expectedPrompts"];

/** @param {JsonObject} test */
export function stepsOf(test) {
  if (test.steps !== undefined) return arrayOf(test.steps).map(objectOf);
  return actions.some((key) => key in test) ? [only(test, ...stepKeys)] : [];
}

/**
 * Writes one step inline, unless the test has a list already.
 * @param {JsonObject} test
 * @param {JsonObject[]} steps
 */
export function withSteps(test, steps) {
  const rest = stepsOf(test).length > 0 ? without(test, ...stepKeys) : test;
  const isInline = steps.length === 1 && test.steps === undefined && !("as" in steps[0]);
  return isInline ? { ...rest, ...steps[0] } : withKey(rest, "steps", unlessEmpty(steps));
}

/** @param {JsonObject} test */
export function tierOf(test) {
  if (test.tier !== undefined) return textOf(test.tier).toLowerCase();
  if (stepsOf(test).length > 0) return "tool_call";
  return listKeys.some((key) => key in test) ? "tools_list" : "handshake";
}

/**
 * Returns the keys of a test for which a tier has no place.
 * @param {JsonObject} test
 * @param {string} tier
 */
export function keysAbove(test, tier) {
  if (tier === "tool_call") return [];
  const callKeys = stepsOf(test).length > 0 ? [...stepKeys, "steps", "cleanup"] : [];
  return tier === "tools_list" ? callKeys : [...callKeys, ...listKeys];
}
