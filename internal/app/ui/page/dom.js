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
function nodes(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return nodes(child);
    return typeof child === "string" ? visible(child) : child || [];
  });
}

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
  Object.assign(
    /** @type {object} */ (element),
    typeof properties === "string" ? { className: properties } : properties,
  );
  element.append(...nodes(children));
  return element;
}

/**
 * Replaces an element's children. New ones take over the focus, selection, folding and scrolling of their like.
 * @param {HTMLElement} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const restoreFocus = rememberFocus(element);
  const scrolled = [...element.querySelectorAll(".fields[id]")].map(({ id, scrollTop }) => ({ id, scrollTop }));
  const opened = [...element.querySelectorAll("details[id][open]")].map(({ id }) => id);
  element.replaceChildren(...nodes(children));
  for (const id of opened) unfold(document.getElementById(id));
  for (const { id, scrollTop } of scrolled) document.getElementById(id)?.scrollTo(0, scrollTop);
  restoreFocus();
}

/**
 * Returns a function that focuses the control which has the id or the label of the one that has the focus now.
 * @param {HTMLElement} element
 */
function rememberFocus(element) {
  const old = document.activeElement;
  if (!old || !element.contains(old) || !(old.id || old.ariaLabel)) return () => {};
  const selector = old.id ? `#${CSS.escape(old.id)}` : `[aria-label=${CSS.escape(old.ariaLabel ?? "")}]`;
  const index = [...element.querySelectorAll(selector)].indexOf(old);
  return () => {
    const next = element.querySelectorAll(selector)[index];
    if (next instanceof HTMLElement) next.focus({ preventScroll: true });
    if (isTextBox(next) && isTextBox(old)) next.setSelectionRange(old.selectionStart, old.selectionEnd);
  };
}

/**
 * @param {Element | undefined} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
const isTextBox = (element) =>
  element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && element.type === "text");

/** @param {Element | null} element */
export function focusIn(element) {
  const first = element?.querySelector("input, textarea, select, button");
  if (first instanceof HTMLElement) first.focus();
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

/**
 * Reports whether a request was given up, or got no reply.
 * @param {unknown} error
 */
export const isAborted = (error) => error instanceof DOMException && error.name === "AbortError";

/** @param {unknown} error */
export function showError(error) {
  if (isAborted(error)) return;
  fill(
    alerts,
    h(
      "div",
      "notice failed",
      h("p", "lines", messageOf(error)),
      button("Dismiss", () => fill(alerts)),
    ),
  );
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
 * @param {string} tone
 * @param {string} [text]
 */
export const badge = (tone, text = tone) => h("span", `badge ${tone}`, text);

/** @param {string[]} names */
export const codeList = (names) => names.map((name, i) => [i > 0 && ", ", h("code", "", name)]);

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/**
 * Builds its content when it is first opened.
 * @param {Child} summary
 * @param {() => Child} content
 * @param {Properties} [properties]
 */
export function details(summary, content, properties) {
  const element = h("details", { ...properties }, h("summary", "", summary));
  element.addEventListener("toggle", () => element.append(...nodes([content()])), { once: true });
  return element;
}

/**
 * Opens what details has made, with its content at once.
 * @param {HTMLElement | null} element
 */
export function unfold(element) {
  element?.setAttribute("open", "");
  element?.dispatchEvent(new Event("toggle"));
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
  const no = button("Cancel", () => dialog.close(), { autofocus: true });
  const yes = button(agreement, () => dialog.close("yes"), { className: "primary" });
  dialog.append(h("div", "toolbar end", no, yes));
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
  const path = `#${screen}/${encodeURIComponent(name)}`;
  return query ? `${path}?${new URLSearchParams(query)}` : path;
}
