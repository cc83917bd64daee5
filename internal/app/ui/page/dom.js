// Builds elements. Strings only ever become text nodes.

const invisible = /(?![\n\t\u200d])[\p{Cc}\p{Cf}]/gu;

/**
 * Escapes the characters that could hide in a text or reorder it.
 * @param {string} text
 */
const visible = (text) => text.replace(invisible, (c) => `\\u{${c.codePointAt(0)?.toString(16)}}`);

/**
 * @param {Child[]} children
 * @returns {(Node | string)[]}
 */
const nodes = (children) =>
  children.flatMap((child) => (Array.isArray(child) ? nodes(child) : typeof child === "string" ? visible(child) : child || []));

/**
 * Makes an element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Properties} properties Or only the class names.
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(/** @type {object} */ (element), typeof properties === "string" ? { className: properties } : properties);
  element.append(...nodes(children));
  return element;
}

/**
 * Replaces an element's children. New ones take over the focus, selection and scrolling of old ones with the same id.
 * @param {HTMLElement} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  const scrolled = [...element.querySelectorAll(".fields[id]")].map(({ id, scrollTop }) => ({ id, scrollTop }));
  element.replaceChildren(...nodes(children));
  for (const { id, scrollTop } of scrolled) document.getElementById(id)?.scrollTo(0, scrollTop);
  const next = focused?.id ? document.getElementById(focused.id) : null;
  next?.focus({ preventScroll: true });
  if (next instanceof HTMLInputElement && focused instanceof HTMLInputElement && next.type === "text") next.setSelectionRange(focused.selectionStart, focused.selectionEnd);
}

/**
 * Shows what the HTML report's templates have written, which escape all text.
 * @param {string} html
 */
export function reportPart(html) {
  return h("div", "report", [...new DOMParser().parseFromString(html, "text/html").body.childNodes]);
}

const alerts = h("div", { className: "alerts", role: "alert" });
document.body.append(alerts);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export function showError(error) {
  if (error instanceof DOMException && error.name === "AbortError") return;
  fill(alerts, h("div", "notice failed", h("p", "lines", messageOf(error)), button("Dismiss", () => fill(alerts))));
}

export const clearError = () => fill(alerts);

/**
 * @param {Child} label
 * @param {() => unknown} action
 * @param {Properties} [properties]
 */
export function button(label, action, properties) {
  const onclick = async () => {
    clearError();
    await action();
  };
  return h("button", { type: "button", onclick, ...properties }, label);
}

/**
 * @param {[string, string][]} options Each value with its label. The current value is added if they lack it.
 * @param {string} value
 * @param {(value: string) => unknown} onChange
 * @param {Properties} [properties]
 */
export function select(options, value, onChange, properties) {
  const all = options.some(([known]) => known === value) ? options : [[value, value], ...options];
  const element = h("select", { ...properties }, all.map(([known, label]) => h("option", { value: known, selected: known === value }, label)));
  element.onchange = () => onChange(element.value);
  return element;
}

/**
 * @param {string[]} names
 * @returns {[string, string][]}
 */
export const optionsOf = (names) => names.map((name) => [name, name]);

/**
 * @param {string} value
 * @param {(value: string) => unknown} onInput
 * @param {Properties} [properties]
 */
export function input(value, onInput, properties) {
  const element = h("input", { value, spellcheck: false, autocomplete: "off", ...properties });
  element.oninput = () => onInput(element.value);
  return element;
}

/**
 * @param {string} value
 * @param {(value: string) => unknown} onInput
 * @param {Properties} [properties]
 */
export function textarea(value, onInput, properties) {
  const element = h("textarea", { value, spellcheck: false, rows: Math.min(value.split("\n").length, 12), ...properties });
  element.oninput = () => onInput(element.value);
  return element;
}

/**
 * @param {Child} label
 * @param {boolean} checked
 * @param {(checked: boolean) => unknown} onChange
 * @param {Properties} [properties]
 */
export function checkbox(label, checked, onChange, properties) {
  const box = h("input", { type: "checkbox", checked, ...properties });
  box.onchange = () => onChange(box.checked);
  return h("label", "choice", box, label);
}

/**
 * A row of radio buttons.
 * @param {string} name Names the group, for the browser and for a screen reader.
 * @param {[string, Child][]} options
 * @param {string} value
 * @param {(value: string) => unknown} onChange
 */
export function segments(name, options, value, onChange) {
  const group = name.replaceAll(" ", "-");
  const radios = options.map(([known, label]) =>
    h("label", "", h("input", { type: "radio", name: group, id: `${group}-${known}`, checked: known === value, onchange: () => onChange(known) }), label),
  );
  return h("div", { className: "segments", role: "radiogroup", ariaLabel: name }, radios);
}

/**
 * @param {Child} label
 * @param {HTMLElement} control
 * @param {Child} [hint]
 */
export const labelled = (label, control, hint) => h("label", "field", h("span", "label", label), control, hint && h("span", "hint", hint));

/**
 * @param {string} tone
 * @param {string} [text]
 */
export const badge = (tone, text = tone) => h("span", `badge ${tone}`, text);

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/**
 * Builds its content when it is first opened.
 * @param {Child} summary
 * @param {() => Child} content
 */
export function details(summary, content) {
  const element = h("details", "", h("summary", "", summary));
  element.addEventListener("toggle", () => element.append(...nodes([content()])), { once: true });
  return element;
}

/**
 * Asks before something that cannot be undone.
 * @param {string} title
 * @param {Child} text
 * @param {string} agreement
 * @returns {Promise<boolean>}
 */
export function ask(title, text, agreement) {
  const dialog = h("dialog", { ariaLabel: title }, h("h2", "", title), h("div", "lines", text));
  dialog.append(
    h("div", "toolbar end", button("Cancel", () => dialog.close(), { autofocus: true }), button(agreement, () => dialog.close("yes"), { className: "primary" })),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/**
 * @param {string} screen
 * @param {string} [name]
 * @param {Record<string, string>} [query]
 */
export function link(screen, name = "", query) {
  return `#${screen}/${encodeURIComponent(name)}${query ? `?${new URLSearchParams(query)}` : ""}`;
}
