// Shows a reply: its text, structured content, images and sound.

import { badge, button, count, details, fill, h, messageOf, reportPart } from "./dom.js";
import { arrayOf, get, objectOf, parse, textOf } from "./json.js";

/** Longer text is cut, as a browser takes seconds to lay out megabytes. */
const maxText = 100_000;

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
function textBlock(text) {
  const block = h("pre", { className: "evidence", tabIndex: 0 }, text.slice(0, maxText));
  if (text.length > maxText)
    block.append(
      "\n",
      button(`Show all ${text.length.toLocaleString("en")} characters`, () => fill(block, text)),
    );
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
  const label = caption && h("p", "label", caption);
  if (typeof text === "string") return [label, textBlock(indented(text))];
  if (encoded) return [label, mediaView(textOf(mimeType), encoded)];
  return label || jsonBlock(item);
}

/**
 * @param {string} mimeType
 * @param {string} encoded In base64.
 */
function mediaView(mimeType, encoded) {
  const kind = /^(image|audio)\/[\w.+-]+$/.exec(mimeType)?.[1];
  if (!kind) return h("p", "muted", `${encoded.length} characters of base64`);
  const src = `data:${mimeType};base64,${encoded}`;
  const media =
    kind === "image" ? h("img", { src, alt: "An image from the server" }) : h("audio", { src, controls: true });
  media.onerror = () => media.replaceWith(h("p", "problem", `The browser cannot read this as ${mimeType}.`));
  return media;
}

/** @param {JsonObject} notification */
function notificationLine({ method, params }) {
  const { progress, total, message, level, data, status, statusMessage } = objectOf(params);
  if (method === "notifications/tasks/status") return `task ${textOf(status)} ${textOf(statusMessage)}`;
  if (method === "notifications/message") return `log ${textOf(level)}: ${textOf(data)}`;
  if (method !== "notifications/progress") return `${textOf(method)} ${textOf(params)}`;
  const done = total === undefined ? textOf(progress) : `${textOf(progress)} of ${textOf(total)}`;
  return `progress ${done} ${textOf(message)}`;
}

/** @param {Result} result */
function notificationsView({ notifications, notificationCount }) {
  const part = notifications.length < notificationCount && `, of which these are the last ${notifications.length}`;
  const label = h("p", "label", count(notificationCount, "notification"), part);
  return notificationCount > 0 && [label, textBlock(notifications.map(notificationLine).join("\n"))];
}

/**
 * @param {Result} result
 * @param {Child} [actions]
 */
export function resultView(result, actions) {
  const { response, isError, latencyMs } = result;
  const failure = response.error ? "JSON-RPC error" : "tool error";
  const state = isError ? badge("failed", failure) : badge("passed", "result");
  const { content, contents, messages, structuredContent } = objectOf(response.result);
  const items = arrayOf(content ?? contents ?? messages);
  const structured = structuredContent !== undefined && [
    h("p", "label", "structuredContent"),
    jsonBlock(structuredContent),
  ];
  const repeatsIt = structured && items.length === 1 && /^\s*[[{]/.test(textOf(get(items, [0, "text"])));
  return h(
    "div",
    "stacked result",
    h("div", "toolbar", state, h("span", "muted grow", `${Number(latencyMs).toFixed(1)} ms`), actions),
    response.error !== undefined && jsonBlock(response.error),
    structured,
    repeatsIt ? details("Its text", () => contentView(items[0])) : items.map(contentView),
    !response.error && !structured && items.length === 0 && h("p", "muted", "It has no content."),
    notificationsView(result),
    details("The whole reply", () => jsonBlock(response)),
  );
}

/** @param {Trial} trial */
export function trialView({ started, html }) {
  const hint = "This was a new connection. A server that keeps its data in memory has none from earlier calls.";
  return [started && h("p", "hint", hint), reportPart(html)];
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
  const giveUp = button("Cancel", () => cancel.abort(), { className: "small" });
  fill(element, h("div", "toolbar", h("span", "spinner"), h("span", "muted", "Waiting for the server…"), giveUp));
  try {
    const reply = await request(AbortSignal.any([signal, cancel.signal]));
    fill(element);
    return reply;
  } catch (error) {
    fill(
      element,
      cancel.signal.aborted
        ? h("p", "muted", "It was cancelled. The next call connects again.")
        : h("p", "problem lines", messageOf(error)),
    );
    return null;
  }
}
