// Shows a reply: its text, structured content, images and sound.

import { badge, button, details, fill, h, messageOf, reportPart } from "./dom.js";
import { arrayOf, get, objectOf, parse, textOf } from "./json.js";

/** Longer text is cut, as a browser takes seconds to lay out megabytes. */
const maxText = 100_000;

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
function textBlock(text) {
  const block = h("pre", { className: "evidence", tabIndex: 0 }, text.slice(0, maxText));
  if (text.length > maxText) block.append("\n", button(`Show all ${text.length.toLocaleString("en")} characters`, () => fill(block, text)));
  return block;
}

/** @param {Json | undefined} value */
export const jsonBlock = (value) => textBlock(JSON.stringify(value, null, 2) ?? "");

/** @param {string} text */
function indented(text) {
  try {
    return /^\s*[[{]/.test(text) ? JSON.stringify(parse(text), null, 2) : text;
  } catch {
    return text;
  }
}

/**
 * @param {Json | undefined} item An item of content, a resource's contents or a prompt's message.
 * @returns {Child}
 */
function contentView(item) {
  const { role, content, resource, text, data, blob, mimeType, uri, type } = objectOf(item);
  if (role) return [h("p", "label", textOf(role)), contentView(content)];
  if (resource) return contentView(resource);
  const caption = [type === "resource_link" && "link", uri, mimeType].filter(Boolean).map(textOf).join(" · ");
  const encoded = textOf(data ?? blob);
  const src = `data:${textOf(mimeType)};base64,${encoded}`;
  const kind = /^(image|audio)\/[\w.+-]+$/.exec(textOf(mimeType))?.[1];
  const media = kind === "image" ? h("img", { src, alt: "An image from the server" }) : kind && h("audio", { src, controls: true });
  if (media) media.onerror = () => media.replaceWith(h("p", "problem", `The browser cannot read this as ${textOf(mimeType)}.`));
  return [
    caption && h("p", "label", caption),
    typeof text === "string" ? textBlock(indented(text)) : encoded ? media || h("p", "muted", `${encoded.length} characters of base64`) : !caption && jsonBlock(item),
  ];
}

/**
 * @param {Result} result
 * @param {Child} [actions]
 */
export function resultView({ response, isError, latencyMs }, actions) {
  const { content, contents, messages, structuredContent } = objectOf(response.result);
  const items = arrayOf(content ?? contents ?? messages);
  const structured = structuredContent !== undefined && [h("p", "label", "structuredContent"), jsonBlock(structuredContent)];
  const repeatsIt = structured && items.length === 1 && /^\s*[[{]/.test(textOf(get(items, [0, "text"])));
  return h(
    "div",
    "stacked result",
    h("div", "toolbar", isError ? badge("failed", response.error ? "JSON-RPC error" : "tool error") : badge("passed", "result"), h("span", "muted grow", `${Number(latencyMs).toFixed(1)} ms`), actions),
    response.error !== undefined && jsonBlock(response.error),
    structured,
    repeatsIt ? details("Its text", () => contentView(items[0])) : items.map(contentView),
    !response.error && !structured && items.length === 0 && h("p", "muted", "It has no content."),
    details("The whole reply", () => jsonBlock(response)),
  );
}

/** @param {Trial} trial */
export function trialView({ started, html }) {
  return [started && h("p", "hint", "This was a new connection. A server that keeps its data in memory has none from earlier calls."), reportPart(html)];
}

/**
 * Shows that a request is waiting, with a way to give it up, and then why it failed if it did.
 * @template T
 * @param {HTMLElement} element
 * @param {AbortSignal} signal
 * @param {(signal: AbortSignal) => Promise<T>} request
 * @returns {Promise<T | null>}
 */
export async function waitFor(element, signal, request) {
  const cancel = new AbortController();
  fill(element, h("div", "toolbar", h("span", "spinner"), h("span", "muted", "Waiting for the server…"), button("Cancel", () => cancel.abort(), { className: "small" })));
  try {
    const reply = await request(AbortSignal.any([signal, cancel.signal]));
    fill(element);
    return reply;
  } catch (error) {
    fill(element, cancel.signal.aborted ? h("p", "muted", "It was cancelled. The next call connects again.") : h("p", "problem lines", messageOf(error)));
    return null;
  }
}
