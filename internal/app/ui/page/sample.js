// Builds a sample from the fields of a result.

import { arrayOf, get, unlessEmpty, withKey } from "./json.js";

/** Fills the places of an array's elements that were not picked. */
export const anything = "<<any>>";

/**
 * Returns a sample with a value at a path, or without it if the value is undefined.
 * @param {Json | undefined} sample
 * @param {Path} path
 * @param {Json | undefined} value
 * @returns {Json | undefined}
 */
export function withField(sample, [key, ...rest], value) {
  if (key === undefined) return value;
  const within = withField(get(sample, [key]), rest, value);
  if (typeof key === "string") return unlessEmpty(withKey(sample, key, within));
  const length = Math.max(arrayOf(sample).length, key + 1);
  const items = Array.from({ length }, (_, i) => {
    const item = i === key ? within : get(sample, [i]);
    return item === undefined ? anything : item;
  });
  return unlessEmpty(items.slice(0, items.findLastIndex((item) => item !== anything) + 1));
}

/**
 * Returns where a field stands in the sample of a check. A sample of types has one element, for all of an array's.
 * @param {Field} field
 * @param {string} check
 */
export function pathIn({ path }, check) {
  return check.endsWith("Fields") ? path.map((part) => (typeof part === "number" ? 0 : part)) : path;
}

/** @param {Field} field */
export const isEmpty = ({ shown }) => shown === "[]" || shown === "{}";

/**
 * @param {Field[]} fields
 * @param {string} check
 */
export function sampleOf(fields, check) {
  /** @type {Json | undefined} */
  let sample;
  for (const field of fields) sample = withField(sample, pathIn(field, check), field.sample);
  return sample;
}
