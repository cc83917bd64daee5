// Reads what a server declares.

import { arrayOf, objectOf, textOf } from "./json.js";

export const kinds = ["tool", "resource", "prompt"];

/**
 * @param {Survey | null} survey
 * @param {string} kind
 * @returns {Entry[]}
 */
export function entriesOf(survey, kind) {
  /** @type {Record<string, Entry[] | undefined>} */
  const lists = { tool: survey?.tools, resource: survey?.resources, prompt: survey?.prompts };
  return lists[kind] ?? [];
}

/**
 * What a step names an entry by.
 * @param {Entry} entry
 */
export const targetOf = ({ declaration }) => textOf(declaration.uri ?? declaration.uriTemplate ?? declaration.name);

/**
 * The schema of a tool's arguments, or one that stands for a prompt's.
 * @param {JsonObject} declaration
 * @returns {JsonObject}
 */
export function schemaOf(declaration) {
  if (declaration.inputSchema) return objectOf(declaration.inputSchema);
  const all = arrayOf(declaration.arguments).map(objectOf);
  return {
    properties: Object.fromEntries(all.map(({ name, description }) => [textOf(name), { type: "string", description }])),
    required: all.filter((one) => one.required === true).map((one) => textOf(one.name)),
  };
}
