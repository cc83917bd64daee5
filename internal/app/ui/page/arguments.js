// Builds a form from a JSON Schema. Every field also takes a variable such as <<uuid>>.

import { button, fill, h, messageOf, segments, select, textarea } from "./dom.js";
import { arrayOf, format, get, isObject, listOf, objectOf, parse, textOf, unlessEmpty, withKey } from "./json.js";

/** Deeper values, as in a schema that refers to itself, are written as JSON. */
const maxDepth = 4;
const builtIn = ["<<uuid>>", "<<randomString>>", "<<randomInt>>", "<<timestamp>>", "<<unixMs>>"];

/** @typedef {(value: Json | undefined) => void} Setter */

/**
 * @typedef {object} Form
 * @property {JsonObject} root The whole schema.
 * @property {() => string[]} variables
 */

/**
 * Follows references and allOf, and drops null from a choice of two.
 * @param {Json | undefined} schema
 * @param {JsonObject} root
 * @returns {JsonObject}
 */
function flatten(schema, root, steps = 0) {
  const { $ref, allOf, anyOf, oneOf, ...own } = objectOf(schema);
  const pointer = textOf($ref).split("/").slice(1).map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const choices = arrayOf(anyOf ?? oneOf).filter((choice) => get(choice, ["type"]) !== "null");
  const parts = steps > maxDepth ? [] : [textOf($ref).startsWith("#") && get(root, pointer), ...arrayOf(allOf), choices.length === 1 && choices[0]];
  return [...parts.filter(isObject).map((part) => flatten(part, root, steps + 1)), own].reduce((all, part) => ({
    ...all,
    ...part,
    properties: unlessEmpty({ ...objectOf(all.properties), ...objectOf(part.properties) }),
    required: [...arrayOf(all.required), ...arrayOf(part.required)],
  }));
}

/** @param {JsonObject} schema */
function typeOf(schema) {
  const types = listOf(schema.type).filter((type) => type !== "null");
  return types.length === 1 ? textOf(types[0]) : schema.properties && types.length === 0 ? "object" : "";
}

/**
 * A text box for JSON. While its text is invalid it says why, and keeps its form from being sent.
 * @param {Json | undefined} value
 * @param {Setter} set
 * @param {Properties} properties
 */
export function jsonBox(value, set, properties) {
  const problem = h("span", "problem");
  /** @param {string} text */
  const read = (text) => {
    let message = "";
    try {
      set(text.trim() === "" ? undefined : /^\s*<<.*>>\s*$/.test(text) ? text.trim() : parse(text));
    } catch (error) {
      message = `This is not JSON: ${messageOf(error)}`;
    }
    box.setCustomValidity(message);
    fill(problem, message);
  };
  const box = textarea(format(value), read, { className: "code", ...properties });
  return h("div", "grow stacked tight", box, problem);
}

/**
 * @param {Form} form
 * @param {string} label
 * @param {JsonObject} schema It is flat.
 * @param {Json | undefined} value
 * @param {Setter} set
 * @param {number} depth
 * @returns {HTMLElement}
 */
function control(form, label, schema, value, set, depth) {
  const type = typeOf(schema);
  const placeholder = schema.default === undefined ? textOf(schema.format) : `default: ${format(schema.default)}`;
  const variables = () => form.variables().map((name) => `<<${name}>>`);
  const choices = type === "boolean" ? [true, false] : arrayOf(schema.enum);
  if (choices.length > 0) {
    const all = [...choices, ...variables()];
    const options = all.map((choice) => /** @type {[string, string]} */ ([JSON.stringify(choice), textOf(choice) || JSON.stringify(choice)]));
    return select([["", placeholder || "not set"], ...options], JSON.stringify(value) ?? "", (text) => set(text ? parse(text) : undefined), { ariaLabel: label });
  }
  if (depth < maxDepth && type === "object" && schema.properties && (value === undefined || isObject(value))) {
    return h("div", { className: "nested", role: "group", ariaLabel: label }, fields(form, schema, value, set, depth + 1));
  }
  if (depth < maxDepth && type === "array" && isObject(schema.items) && (value === undefined || Array.isArray(value))) {
    return listControl(form, label, flatten(schema.items, form.root), arrayOf(value), set, depth + 1);
  }
  const isNumber = type === "number" || type === "integer";
  if (type !== "string" && !isNumber) return jsonBox(value, set, { ariaLabel: label, placeholder: placeholder || "JSON" });

  /** @param {string} text */
  const read = (text) => {
    const isJson = isNumber && /^\s*-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?\s*$/i.test(text);
    box.setCustomValidity(isNumber && text && !isJson && !text.includes("<<") ? `${label} takes a number or a variable.` : "");
    set(isJson ? parse(text) : unlessEmpty(text));
  };
  const box = textarea(textOf(value), read, { ariaLabel: label, placeholder, className: "code" });
  /** @param {string} variable */
  const insert = (variable) => {
    box.setRangeText(variable, isNumber ? 0 : box.selectionStart, isNumber ? box.value.length : box.selectionEnd, "end");
    menu.value = "";
    read(box.value);
    box.focus();
  };
  const menu = select([], "", insert, { className: "variables", ariaLabel: `Put a variable in ${label}` });
  // An earlier step may have gained a capture since.
  const offer = () => fill(menu, h("option", { value: "" }, "Variable"), [...variables(), ...builtIn].map((name) => h("option", { value: name }, name)));
  menu.onfocus = offer;
  offer();
  return h("div", "joined", box, menu);
}

/**
 * @param {Form} form
 * @param {string} label
 * @param {JsonObject} schema That of an element.
 * @param {Json[]} value
 * @param {Setter} set
 * @param {number} depth
 */
function listControl(form, label, schema, value, set, depth) {
  /** @type {(Json | undefined)[]} One that is empty is not sent. */
  const items = [...value];
  const element = h("div", { className: "nested", role: "group", ariaLabel: label });
  const changed = () => set(unlessEmpty(items.filter((item) => item !== undefined)));
  const show = () => {
    const rows = items.map((item, i) =>
      h(
        "div",
        "item",
        control(form, `${label} ${i + 1}`, schema, item, (next) => ((items[i] = next), changed()), depth),
        button("Remove", () => (items.splice(i, 1), changed(), show(), add.focus()), { className: "small", ariaLabel: `Remove ${label} ${i + 1}` }),
      ),
    );
    fill(element, rows, add);
  };
  const add = button("Add", () => (items.push(undefined), show(), focusIn(add.previousElementSibling)), { className: "small", ariaLabel: `Add to ${label}` });
  show();
  return element;
}

/** @param {Element | null} element */
export function focusIn(element) {
  const first = element?.querySelector("input, textarea, select, button");
  if (first instanceof HTMLElement) first.focus();
}

/**
 * @param {Form} form
 * @param {JsonObject} schema
 * @param {Json | undefined} value
 * @param {Setter} set
 * @param {number} depth
 */
function fields(form, schema, value, set, depth) {
  const required = arrayOf(schema.required).map(textOf);
  // An argument that the schema lacks is shown too, so that it can be cleared.
  const names = new Set([...required, ...Object.keys(objectOf(schema.properties)), ...Object.keys(objectOf(value))]);
  return [...names].map((name) => {
    const own = flatten(get(schema.properties, [name]), form.root);
    /** @type {Setter} */
    const setOwn = (next) => set((value = unlessEmpty(withKey(value, name, next))));
    return h(
      "div",
      "field",
      h("span", "label", h("code", "", name), h("span", "muted", ` ${listOf(own.type).map(textOf).join(" or ")}${required.includes(name) ? ", required" : ""}`.replace(/^ ,/, ""))),
      control(form, name, own, get(value, [name]), setOwn, depth),
      own.description !== undefined && h("span", "hint", textOf(own.description)),
    );
  });
}

/**
 * The arguments of a tool or prompt, as a form or as JSON.
 * @param {string} id Tells it from the others of the page.
 * @param {JsonObject | undefined} schema Without one there is only JSON.
 * @param {Json | undefined} value
 * @param {() => string[]} variables
 * @param {Setter} onChange
 */
export function argumentsForm(id, schema, value, variables, onChange) {
  const body = h("div", "stacked");
  /** @type {Setter} */
  const set = (next) => onChange((value = next));
  /** @param {string} mode */
  const show = (mode) => {
    if (mode === "json" || !schema) return fill(body, jsonBox(value, set, { ariaLabel: "Arguments as JSON", placeholder: "{}" }));
    const all = fields({ root: schema, variables }, flatten(schema, schema), value, set, 0);
    return fill(body, all.length > 0 ? all : h("p", "muted", "It lists no arguments."));
  };
  const mode = value === undefined || isObject(value) ? "form" : "json";
  show(mode);
  const modes = schema && segments(`${id} as`, [["form", "Form"], ["json", "JSON"]], mode, show);
  return h("div", "stacked", h("div", "toolbar", h("h3", "grow", "Arguments"), modes), body);
}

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
