// Builds a form from a JSON Schema. Every field also takes a variable such as <<uuid>>.

import { checkbox, jsonBox, labelled, segments, select, textarea } from "./controls.js";
import { button, details, fill, focusIn, h } from "./dom.js";
import { arrayOf, format, get, isObject, listOf, objectOf, parse, textOf, unlessEmpty, withKey } from "./json.js";
import { emptyOf, flatten, newElement, typeOf } from "./schema.js";

/** Deeper values are written as JSON. */
const maxDepth = 4;
const builtIn = ["<<uuid>>", "<<randomString>>", "<<randomInt>>", "<<timestamp>>", "<<unixMs>>"];

/** @typedef {(value: Json | undefined) => void} Setter */

/**
 * @typedef {object} Form
 * @property {JsonObject} root The whole schema.
 * @property {() => string[]} variables
 */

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
    /** @type {Option[]} */
    const options = all.map((choice) => [JSON.stringify(choice), textOf(choice) || JSON.stringify(choice)]);
    options.unshift(["", placeholder || "not set"]);
    return select(options, JSON.stringify(value) ?? "", (text) => set(text ? parse(text) : undefined), {
      ariaLabel: label,
    });
  }
  if (depth < maxDepth && type === "object" && schema.properties && (value === undefined || isObject(value))) {
    return h(
      "div",
      { className: "nested", role: "group", ariaLabel: label },
      fields(form, schema, value, set, depth + 1),
    );
  }
  if (depth < maxDepth && type === "array" && isObject(schema.items) && (value === undefined || Array.isArray(value))) {
    return listControl(form, label, flatten(schema.items, form.root), arrayOf(value), set, depth + 1);
  }
  const isNumber = type === "number" || type === "integer";
  if (type !== "string" && !isNumber) {
    const takesText = listOf(schema.type).includes("string");
    const hint = placeholder || (takesText ? "Text or JSON" : "JSON");
    return jsonBox(value, set, { ariaLabel: label, placeholder: hint }, takesText);
  }
  return textControl({ label, placeholder, isNumber, variables }, value, set);
}

/**
 * A box for a string or a number, with a menu of variables.
 * @param {{ label: string, placeholder: string, isNumber: boolean, variables: () => string[] }} field
 * @param {Json | undefined} value
 * @param {Setter} set
 */
function textControl({ label, placeholder, isNumber, variables }, value, set) {
  /** @param {string} text */
  const read = (text) => {
    const isJson = isNumber && /^\s*-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?\s*$/i.test(text);
    const isWrong = isNumber && text && !isJson && !text.includes("<<");
    box.setCustomValidity(isWrong ? `${label} takes a number or a variable.` : "");
    set(isJson ? parse(text) : unlessEmpty(text));
  };
  const box = textarea(textOf(value), read, { ariaLabel: label, placeholder, className: "code" });
  /** @param {string} variable */
  const insert = (variable) => {
    if (isNumber) box.select();
    box.setRangeText(variable, box.selectionStart, box.selectionEnd, "end");
    menu.value = "";
    read(box.value);
    box.focus();
  };
  const menu = select([], "", insert, { className: "variables", ariaLabel: `Put a variable in ${label}` });
  // An earlier step may have gained a capture since.
  const offer = () => {
    const options = [...variables(), ...builtIn].map((name) => h("option", { value: name }, name));
    fill(menu, h("option", { value: "" }, "Variable"), options);
  };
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
  /** @type {(Json | undefined)[]} A blank number or choice is not sent. */
  const items = [...value];
  const element = h("div", { className: "nested", role: "group", ariaLabel: label });
  const changed = () => set(unlessEmpty(items.filter((item) => item !== undefined)));
  const show = () => fill(element, items.map(row), add);
  /**
   * @param {Json | undefined} item
   * @param {number} i
   */
  function row(item, i) {
    const name = `${label} ${i + 1}`;
    /** @type {Setter} */
    const setItem = (next) => {
      items[i] = next === undefined ? emptyOf(schema) : next;
      changed();
    };
    const remove = () => {
      items.splice(i, 1);
      changed();
      show();
      add.focus();
    };
    return h(
      "div",
      "item",
      control(form, name, schema, item, setItem, depth),
      button("Remove", remove, { className: "small", ariaLabel: `Remove ${name}` }),
    );
  }
  const append = () => {
    items.push(newElement(schema, form.root));
    changed();
    show();
    focusIn(add.previousElementSibling);
  };
  const add = button("Add", append, { className: "small", ariaLabel: `Add to ${label}` });
  show();
  return element;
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
    const setOwn = (next) => {
      value = unlessEmpty(withKey(value, name, next));
      set(value);
      showEmpty(next);
    };
    const isRequired = required.includes(name);
    const facts = [listOf(own.type).map(textOf).join(" or "), isRequired && "required"].filter(Boolean).join(", ");
    const ownValue = get(value, [name]);
    // A blank field is left out, so an empty value has to be asked for.
    const empty = emptyOf(own);
    const emptyChoice = h("span", "hint");
    /** @param {Json | undefined} now */
    const showEmpty = (now) => {
      const isEmpty = now !== undefined && format(now) === format(empty);
      const isOffered = isEmpty || (isRequired && now === undefined && empty !== undefined);
      const toggle = () => setOwn(isEmpty ? undefined : empty);
      fill(emptyChoice, isOffered && checkbox("Send it empty", isEmpty, toggle, { ariaLabel: `Send ${name} empty` }));
    };
    showEmpty(ownValue);
    const ownControl = () => control(form, name, own, ownValue, setOwn, depth);
    const isFolded = !isRequired && ownValue === undefined && typeOf(own) === "object" && own.properties;
    return h(
      "div",
      "field",
      h("div", "toolbar", h("span", "label grow", h("code", "", name), h("span", "muted", ` ${facts}`)), emptyChoice),
      isFolded ? details(`The fields of ${name}`, ownControl) : ownControl(),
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
  const set = (next) => {
    value = next;
    onChange(next);
  };
  /** @param {string} mode */
  const show = (mode) => {
    if (mode === "json" || !schema)
      return fill(body, jsonBox(value, set, { ariaLabel: "Arguments as JSON", placeholder: "{}" }));
    const all = fields({ root: schema, variables }, flatten(schema, schema), value, set, 0);
    return fill(body, all.length > 0 ? all : h("p", "muted", "It lists no arguments."));
  };
  const mode = value === undefined || isObject(value) ? "form" : "json";
  show(mode);
  const modes =
    schema &&
    segments(
      `${id} as`,
      [
        ["form", "Form"],
        ["json", "JSON"],
      ],
      mode,
      show,
    );
  return h("div", "stacked", h("div", "toolbar", h("h3", "grow", "Arguments"), modes), body);
}

/**
 * @param {Json | undefined} client
 * @param {(client: Json | undefined) => void} set
 */
export function answersBox(client, set) {
  const placeholder = '{"elicitation": {"action": "accept", "content": {"confirm": true}}}';
  const hint = 'They are given ahead, as in a test: elicitation, sampling ({"text": …}) and roots.';
  return labelled("The answers", jsonBox(client, set, { placeholder, ariaLabel: "The answers" }), hint);
}
