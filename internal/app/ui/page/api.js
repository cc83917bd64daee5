import { parse } from "./json.js";

/**
 * Makes a request of mcpspec. The token is in this file's own address.
 * @template {keyof Routes} Route
 * @param {Route} route
 * @param {Routes[Route][0]} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Routes[Route][1]>}
 */
export async function api(route, request, signal) {
  const response = await fetch(new URL(`api/${route}`, import.meta.url), { method: "POST", body: JSON.stringify(request), signal }).catch(() => {
    signal?.throwIfAborted();
    throw new Error("mcpspec ui has stopped. Your unsaved text is still in this tab: copy it, and start mcpspec ui again.");
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text.trim());
  return /** @type {Routes[Route][1]} */ (parse(text));
}
