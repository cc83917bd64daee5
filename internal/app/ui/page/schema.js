// Reads as much of a JSON Schema as a form needs.

import { arrayOf, get, isObject, listOf, objectOf, textOf, unlessEmpty } from "./json.js";

/** A schema may refer to itself. */
const maxReferences = 4;

/**
 * Follows references and allOf, and drops null from a choice of two. Of any other choice it keeps the types.
 * @param {Json | undefined} schema
 * @param {JsonObject} root
 * @returns {JsonObject}
 */
export function flatten(schema, root, depth = 0) {
  const { $ref, allOf, anyOf, oneOf, ...own } = objectOf(schema);
  const choices = arrayOf(anyOf ?? oneOf).filter((choice) => get(choice, ["type"]) !== "null");
  const parts = [resolve(textOf($ref), root), ...arrayOf(allOf), choices.length === 1 && choices[0]].filter(isObject);
  const flat = depth > maxReferences ? [] : parts.map((part) => flatten(part, root, depth + 1));
  const types = choices.map((choice) => get(resolve(textOf(get(choice, ["$ref"])), root) ?? choice, ["type"]));
  if (types.length > 1 && types.every(Boolean)) own.type ??= [...new Set(types.flatMap(listOf))];
  return [...flat, own].reduce((all, part) => ({
    ...all,
    ...part,
    properties: unlessEmpty({ ...objectOf(all.properties), ...objectOf(part.properties) }),
    required: [...arrayOf(all.required), ...arrayOf(part.required)],
  }));
}

/**
 * @param {string} reference
 * @param {JsonObject} root
 */
function resolve(reference, root) {
  if (!reference.startsWith("#")) return undefined;
  const keys = reference.split("/").slice(1);
  return get(
    root,
    keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~")),
  );
}

/**
 * It is empty unless the schema has one type besides null.
 * @param {JsonObject} schema
 */
export function typeOf(schema) {
  const types = listOf(schema.type).filter((type) => type !== "null");
  if (types.length === 0 && schema.properties) return "object";
  return types.length === 1 ? textOf(types[0]) : "";
}

/**
 * The empty string, array or object, if the schema is of such a type.
 * @param {JsonObject} schema It is flat.
 * @returns {Json | undefined}
 */
export function emptyOf(schema) {
  return schema.enum ? undefined : get({ string: "", array: [], object: {} }, [typeOf(schema)]);
}

/**
 * What a new element of an array starts as. An object has its required arrays, which often stay empty.
 * @param {JsonObject} schema It is flat.
 * @param {JsonObject} root
 * @returns {Json | undefined}
 */
export function newElement(schema, root) {
  if (typeOf(schema) !== "object") return emptyOf(schema);
  const required = arrayOf(schema.required).map(textOf);
  const arrays = required.filter((name) => typeOf(flatten(get(schema.properties, [name]), root)) === "array");
  return Object.fromEntries(arrays.map((name) => [name, []]));
}
