// Makes requests of mcpspec. The token is in this file's own address.

import { showError } from "./dom.js";
import { parse } from "./json.js";

/**
 * @template {keyof Routes} Route
 * @param {Route} route
 * @param {Routes[Route][0]} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Routes[Route][1]>}
 */
export async function api(route, request, signal) {
  const address = new URL(`api/${route}`, import.meta.url);
  const response = await fetch(address, { method: "POST", body: JSON.stringify(request), signal }).catch(() => {
    signal?.throwIfAborted();
    showError("mcpspec ui has stopped. Your unsaved text is still in this tab: copy it, and start mcpspec ui again.");
    throw new DOMException("There was no reply.", "AbortError");
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text.trim());
  return /** @type {Routes[Route][1]} */ (parse(text));
}
