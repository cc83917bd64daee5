// Chooses the screen that the address names.

import { api } from "./api.js";
import { createView } from "./create.js";
import { clearError, fill, h, link, messageOf, optionsOf, select, showError } from "./dom.js";
import { unsavedNames } from "./drafts.js";
import { editorView, leaving } from "./editor.js";
import { exploreView } from "./explore.js";
import { follow, runBar } from "./runs.js";
import { suitesView } from "./suites.js";

/** @type {Map<string, [string, View]>} */
const screens = new Map([
  ["suites", ["Suites", suitesView]],
  ["explore", ["Explore", exploreView]],
  ["edit", ["Editor", editorView]],
  ["new", ["New suite", createView]],
]);

const bar = h("div", "bar");
const place = h("div", "");
document.body.prepend(h("header", "top", bar, runBar), place);
let current = new AbortController();

async function show() {
  current.abort();
  const { signal } = (current = new AbortController());
  const address = new URL(location.hash.slice(1), "http://page/");
  const [, screen, encoded = ""] = address.pathname.split("/");
  const [title, view] = screens.get(screen) ?? ["Suites", suitesView];
  clearError();
  let content;
  try {
    await leaving;
    const name = decodeURIComponent(encoded);
    showBar(title, name, await api("list", {}, signal));
    content = await view(name, address.searchParams, signal);
  } catch (error) {
    content = h("main", "form", h("section", "card empty", h("p", "problem lines", messageOf(error)), h("a", { className: "button", href: link("suites") }, "Back to the suites")));
  }
  if (signal.aborted) return;
  fill(place, content);
  document.title = `${title} · mcpspec`;
  const first = content.querySelector("[autofocus]");
  if (first instanceof HTMLElement) first.focus();
}

/**
 * @param {string} title That of the screen.
 * @param {string} name The file that it shows, if any.
 * @param {Listing} listing
 */
function showBar(title, name, listing) {
  const names = [...new Set([...listing.files.filter((file) => file.canOpen).map((file) => file.name), ...unsavedNames()])];
  if (name) sessionStorage.setItem("file", name);
  const file = [name, sessionStorage.getItem("file"), names[0]].find((one) => one && names.includes(one));
  const tabs = [...screens].slice(0, 3).map(([screen, [label]]) => {
    const href = screen === "suites" ? link(screen) : file ? link(screen, file) : link("new");
    return h("a", { id: `tab-${screen}`, href, ariaCurrent: label === title ? "page" : null }, label);
  });
  const screen = title === "Editor" ? "edit" : "explore";
  const picker = name && select(optionsOf(names), name, (next) => (location.hash = link(screen, next)), { id: "file", className: "code", ariaLabel: "File" });
  fill(bar, h("h1", "", "mcpspec"), h("nav", "", tabs), picker, h("code", { className: "muted path", title: listing.path }, listing.path));
}

window.addEventListener("hashchange", show);
window.addEventListener("unhandledrejection", (event) => showError(event.reason));
await show();
await follow();
