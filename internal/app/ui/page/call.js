// The form that makes one call of an explored server, and turns it into a test.

import { answersBox, argumentsForm } from "./arguments.js";
import { input, labelled } from "./controls.js";
import { button, details, fill, h, link } from "./dom.js";
import { addTest } from "./drafts.js";
import { schemaOf, targetOf } from "./entries.js";
import { objectOf, parse, textOf, unlessEmpty } from "./json.js";
import { resultView, trialView, waitFor } from "./result.js";

/** @import { Connection } from "./connection.js" */
/** @import { Work } from "./drafts.js" */

/** @type {Record<string, { button: string, verb: string }>} */
const words = {
  tool: { button: "Call", verb: "calls" },
  resource: { button: "Read", verb: "reads" },
  prompt: { button: "Get", verb: "gets" },
};

/**
 * @param {string} kind
 * @param {Entry} entry
 * @param {{ work: Work, connection: Connection, variables: string[], signal: AbortSignal }} context
 */
export function callForm(kind, entry, { work, connection, variables, signal }) {
  const target = targetOf(entry);
  const key = `call:${JSON.stringify([work.draft.name, kind, target])}`;
  const stored = sessionStorage.getItem(key);
  const test = stored ? objectOf(parse(stored)) : { [kind]: target };
  /** @param {JsonObject} keys */
  const change = (keys) => sessionStorage.setItem(key, JSON.stringify(Object.assign(test, keys)));
  const output = h("div", { className: "stacked", ariaLive: "polite" });

  /** @param {JsonObject} made */
  async function makeTest(made) {
    output.inert = true;
    try {
      await addTest(work, `${words[kind].verb} ${textOf(made[kind])}`, made);
      location.assign(link("edit", work.draft.name));
    } finally {
      output.inert = false;
    }
  }

  /** @param {Event} event */
  async function call(event) {
    event.preventDefault();
    if (output.querySelector(".spinner")) return;
    const made = { ...test, as: unlessEmpty(work.user) };
    const reply = await waitFor(output, signal, (cancelled) => connection.call(made, cancelled));
    const result = reply?.results[0];
    const keepIt =
      result && button("Make it a test", () => makeTest({ ...made, ...result.checks }), { className: "primary" });
    if (reply) fill(output, result && resultView(result, keepIt), trialView(reply));
    output.scrollIntoView({ block: "nearest" });
  }

  function request() {
    if (kind !== "resource") {
      return argumentsForm(
        "Arguments",
        schemaOf(entry.declaration),
        test.arguments,
        () => variables,
        (value) => change({ arguments: value }),
      );
    }
    const uri = input(textOf(test.resource), (resource) => change({ resource }), { className: "code", required: true });
    return labelled("URI", uri, entry.declaration.uriTemplate !== undefined && "Replace each {part} of the template.");
  }

  const answers = details("If the server asks a question", () =>
    answersBox(test.client, (client) => change({ client })),
  );
  const form = h(
    "form",
    { className: "stacked separated", onsubmit: call },
    request(),
    kind === "tool" && answers,
    h("div", "toolbar", h("button", "primary", words[kind].button), h("span", "hint", "Ctrl+Enter")),
    output,
  );
  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  return form;
}
