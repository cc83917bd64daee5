// Chooses the screen that the address names.

import { api } from "./api.js";
import { labelled, optionsOf, select } from "./controls.js";
import { createView } from "./create.js";
import { clearError, fill, h, link, messageOf, showError } from "./dom.js";
import { unsavedDrafts, unsavedNames } from "./drafts.js";
import { editorView, leaving } from "./editor.js";
import { exploreView } from "./explore.js";
import { follow, runBar } from "./runs.js";
import { suitesView } from "./suites.js";

/** @type {Map<string, { title: string, view: View }>} */
const screens = new Map([
  ["suites", { title: "Suites", view: suitesView }],
  ["explore", { title: "Explore", view: exploreView }],
  ["edit", { title: "Editor", view: editorView }],
  ["new", { title: "New suite", view: createView }],
]);

const bar = h("div", "bar");
const place = h("div", "");
document.body.prepend(h("header", "top", bar, runBar), place);
let current = new AbortController();

async function show() {
  current.abort();
  current = new AbortController();
  const { signal } = current;
  const address = new URL(location.hash.slice(1), "http://page/");
  const [, named, encoded = ""] = address.pathname.split("/");
  const screen = screens.has(named) ? named : "suites";
  const { title, view } = screens.get(screen) ?? { title: "Suites", view: suitesView };
  clearError();
  // The old screen no longer follows what is typed into it.
  place.inert = true;
  let content;
  try {
    await leaving;
    const name = decodeURIComponent(encoded);
    showBar(screen, name, await api("list", {}, signal));
    content = await view(name, address.searchParams, signal);
  } catch (error) {
    content = errorView(error);
  }
  if (signal.aborted) return;
  place.inert = false;
  fill(place, content);
  window.scrollTo(0, 0);
  document.title = `${title} · mcpspec`;
  const first = content.querySelector("[autofocus]");
  if (first instanceof HTMLElement) first.focus();
}

/**
 * Has the unsaved texts, which no other screen can show once mcpspec has stopped.
 * @param {unknown} error
 */
function errorView(error) {
  const back = h("a", { className: "button", href: link("suites") }, "Back to the suites");
  const texts = unsavedDrafts().map(({ name, text }) =>
    labelled(`${name}, unsaved`, h("textarea", { className: "code", value: text, readOnly: true })),
  );
  return h("main", "form stacked", h("section", "card empty", h("p", "problem lines", messageOf(error)), back), texts);
}

/**
 * @param {string} screen
 * @param {string} name The file that it shows, if any.
 * @param {Listing} listing
 */
function showBar(screen, name, listing) {
  const listed = listing.files.filter((file) => file.canOpen).map((file) => file.name);
  const names = [...new Set([...listed, ...unsavedNames()])];
  if (name) sessionStorage.setItem("file", name);
  const file = [name, sessionStorage.getItem("file"), names[0]].find((one) => one && names.includes(one));
  /** @param {string} tab */
  const addressOf = (tab) => {
    if (tab === "suites") return link(tab);
    return file ? link(tab, file) : link("new");
  };
  const tabs = ["suites", "explore", "edit"].map((tab) =>
    h(
      "a",
      { id: `tab-${tab}`, href: addressOf(tab), ariaCurrent: tab === screen ? "page" : null },
      screens.get(tab)?.title,
    ),
  );
  const picker =
    name &&
    select(optionsOf(names), name, (next) => location.assign(link(screen, next)), {
      id: "file",
      className: "code",
      ariaLabel: "File",
    });
  const path = h("code", { className: "muted path", title: listing.path }, listing.path);
  fill(bar, h("h1", "", "mcpspec"), h("nav", "", tabs), picker, path);
}

window.addEventListener("hashchange", show);
window.addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  showError(event.reason);
});
// Another tab may have started a run.
window.addEventListener("focus", follow);
await show();
await follow();
