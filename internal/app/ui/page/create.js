// Starts a new suite from a command, a URL or a host's configuration.

import { api } from "./api.js";
import { connectNext } from "./connection.js";
import { input, labelled, segments, select, textarea } from "./controls.js";
import { button, fill, h, link, messageOf } from "./dom.js";
import { keep, newWork, unsavedNames } from "./drafts.js";

/** @type {View} */
export async function createView(_name, _query, signal) {
  const values = { name: "", command: "", url: "", env: "", headers: "", config: "", server: "" };
  const problem = h("p", { className: "problem lines", role: "alert" });
  const fields = h("div", "stacked");
  let kind = "command";
  /** @type {Config[]} */
  let configs = [];

  /** @param {keyof typeof values} key */
  const setter = (key) => (/** @type {string} */ text) => Object.assign(values, { [key]: text });

  /** @param {string} name It is empty for the usual ones. */
  async function readConfigs(name) {
    try {
      configs = await api("configs", { name }, signal);
      show();
    } catch (error) {
      fill(problem, messageOf(error));
    }
  }

  function configFields() {
    const servers = configs.flatMap(({ name, servers }) => (servers ?? []).map((server) => ({ config: name, server })));
    Object.assign(values, servers[0] ?? { config: "", server: "" });
    const path = input("", () => {}, { placeholder: "config/mcp.json" });
    /** @type {Option[]} */
    const options = servers.map(({ config, server }, i) => [String(i), `${server} (${config})`]);
    const menu = select(options, "0", (i) => Object.assign(values, servers[Number(i)]));
    return [
      servers.length > 0 ? labelled("Server", menu) : h("p", "muted", "No host keeps a configuration in this folder."),
      h(
        "div",
        "toolbar bottom",
        labelled("Another file in this folder", path),
        button("Read it", () => readConfigs(path.value.trim())),
      ),
      h("p", "hint", "For a file elsewhere, start mcpspec ui with --host-config FILE."),
    ];
  }

  function show() {
    const secrets = "A secret is not saved: the suite reads it from the environment.";
    fill(problem);
    fill(
      fields,
      kind === "command" && [
        labelled(
          "Command",
          input(values.command, setter("command"), { placeholder: "node build/server.js", required: true }),
          "It runs in the folder where you started mcpspec ui.",
        ),
        labelled("Environment", textarea(values.env, setter("env"), { placeholder: "NAME=value" }), secrets),
      ],
      kind === "url" && [
        labelled(
          "URL",
          input(values.url, setter("url"), { placeholder: "https://example.com/mcp", required: true }),
          "Its default login is used, if mcpspec login has stored one.",
        ),
        labelled(
          "Headers",
          textarea(values.headers, setter("headers"), { placeholder: "Authorization: Bearer …" }),
          secrets,
        ),
      ],
      kind === "config" && configFields(),
    );
  }

  /** @param {SubmitEvent} event */
  async function create(event) {
    event.preventDefault();
    const { name, command, url, env, headers, config, server } = values;
    const target = { command: { command, pairs: env }, url: { url, pairs: headers }, config: { config, server } }[kind];
    try {
      const draft = await api("create", { name, ...target });
      if (unsavedNames().includes(draft.name))
        throw new Error(`${draft.name} is open and unsaved; choose another name`);
      keep(newWork(draft, ""));
      connectNext();
      location.assign(link("explore", draft.name));
    } catch (error) {
      fill(problem, messageOf(error));
    }
  }

  show();
  await readConfigs("");
  const form = h(
    "form",
    { className: "card stacked", onsubmit: create },
    h("h2", "", "New suite"),
    labelled(
      "Name",
      input("", setter("name"), { placeholder: "orders", required: true, autofocus: true }),
      "The file is NAME.mcp.yaml. Nothing is written until you save.",
    ),
    segments(
      "The server is",
      [
        ["command", "A command"],
        ["url", "A URL"],
        ["config", "In a host's file"],
      ],
      kind,
      (value) => {
        kind = value;
        show();
      },
    ),
    fields,
    problem,
    h(
      "div",
      "toolbar",
      h("button", "primary", "Connect"),
      h("a", { className: "button", href: link("suites") }, "Cancel"),
    ),
  );
  return h("main", "form", form);
}
