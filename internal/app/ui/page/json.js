// Reads and changes JSON values without rounding their numbers.

/**
 * @param {string} text
 * @returns {Json}
 */
export function parse(text) {
  const exact = JSON.parse(text, (_, value, { source }) =>
    typeof value === "number" && source !== undefined && String(value) !== source ? JSON.rawJSON(source) : value,
  );
  return /** @type {Json} */ (exact);
}

/**
 * Writes a value on one line if that is short.
 * @param {Json | undefined} value
 */
export function format(value) {
  const indented = JSON.stringify(value, null, 2) ?? "";
  const line = indented.replace(/(?<=[[{])\n *|\n *(?=[\]}])/g, "").replace(/\n */g, " ");
  return line.length <= 60 ? line : indented;
}

/**
 * @param {Json | undefined} value
 * @returns {value is JsonObject}
 */
export const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON(value);

/** @param {Json | undefined} value */
export const objectOf = (value) => (isObject(value) ? value : {});

/** @param {Json | undefined} value */
export const arrayOf = (value) => (Array.isArray(value) ? value : []);

/**
 * Where a suite wants a list, one value will do.
 * @param {Json | undefined} value
 */
export function listOf(value) {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value];
}

/** @param {Json | undefined} value */
export function textOf(value) {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/**
 * @param {Json | undefined} value
 * @param {Path} path
 * @returns {Json | undefined}
 */
export function get(value, [key, ...rest]) {
  if (key === undefined) return value;
  if (Array.isArray(value)) return get(value[Number(key)], rest);
  return isObject(value) && Object.hasOwn(value, key) ? get(value[key], rest) : undefined;
}

/**
 * Returns a copy with one key set, or without it if the value is undefined.
 * @param {Json | undefined} object
 * @param {string} key
 * @param {Json | undefined} value
 * @returns {JsonObject}
 */
export function withKey(object, key, value) {
  const copy = { ...objectOf(object), [key]: value };
  if (value === undefined) delete copy[key];
  return copy;
}

/**
 * @param {Json | undefined} object
 * @param {string[]} keys
 * @returns {JsonObject}
 */
export const without = (object, ...keys) =>
  Object.fromEntries(Object.entries(objectOf(object)).filter(([key]) => !keys.includes(key)));

/**
 * @param {JsonObject} object
 * @param {string[]} keys
 * @returns {JsonObject}
 */
export const only = (object, ...keys) =>
  Object.fromEntries(Object.entries(object).filter(([key]) => keys.includes(key)));

/**
 * Turns an empty text, array or object into undefined, so that its key is left out.
 * @param {Json | undefined} value
 */
export function unlessEmpty(value) {
  const isEmpty = value === "" || ((isObject(value) || Array.isArray(value)) && Object.keys(value).length === 0);
  return isEmpty ? undefined : value;
}
