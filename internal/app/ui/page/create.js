// Starts a new suite from a command, a URL or a host's configuration.

import { api } from "./api.js";
import { button, fill, h, input, labelled, link, messageOf, segments, select, textarea } from "./dom.js";
import { keep, newWork, unsavedNames } from "./drafts.js";
import { connectNext } from "./connection.js";

/** @type {View} */
export async function createView(_name, _query, signal) {
  const values = { name: "", command: "", url: "", env: "", headers: "", config: "", server: "" };
  const problem = h("p", { className: "problem lines", role: "alert" });
  const fields = h("div", "stacked");
  let kind = "command";
  /** @type {Config[]} */
  let configs = await api("configs", { name: "" }, signal).catch((error) => (fill(problem, messageOf(error)), []));

  /** @param {keyof typeof values} key */
  const setter = (key) => (/** @type {string} */ text) => (values[key] = text);

  function configFields() {
    const servers = configs.flatMap(({ name, servers }) => (servers ?? []).map((server) => ({ config: name, server })));
    Object.assign(values, servers[0] ?? { config: "", server: "" });
    const path = input("", () => {}, { placeholder: "config/mcp.json" });
    const read = async () => {
      try {
        configs = await api("configs", { name: path.value.trim() });
        show();
      } catch (error) {
        fill(problem, messageOf(error));
      }
    };
    const options = servers.map(({ config, server }, i) => /** @type {[string, string]} */ ([String(i), `${server} (${config})`]));
    return [
      servers.length > 0 ? labelled("Server", select(options, "0", (i) => Object.assign(values, servers[Number(i)]))) : h("p", "muted", "No host keeps a configuration in this folder."),
      h("div", "toolbar bottom", labelled("Another file in this folder", path), button("Read it", read)),
      h("p", "hint", "For a file elsewhere, start mcpspec ui with --host-config FILE."),
    ];
  }

  function show() {
    const secrets = "A secret is not saved: the suite reads it from the environment.";
    fill(problem);
    fill(
      fields,
      kind === "command" && [
        labelled("Command", input(values.command, setter("command"), { placeholder: "node build/server.js", required: true }), "It runs in the folder where you started mcpspec ui."),
        labelled("Environment", textarea(values.env, setter("env"), { placeholder: "NAME=value" }), secrets),
      ],
      kind === "url" && [
        labelled("URL", input(values.url, setter("url"), { placeholder: "https://example.com/mcp", required: true }), "Its default login is used, if mcpspec login has stored one."),
        labelled("Headers", textarea(values.headers, setter("headers"), { placeholder: "Authorization: Bearer …" }), secrets),
      ],
      kind === "config" && configFields(),
    );
  }

  /** @param {SubmitEvent} event */
  async function create(event) {
    event.preventDefault();
    const { name, command, url, env, headers, config, server } = values;
    const target = kind === "command" ? { command, pairs: env } : kind === "url" ? { url, pairs: headers } : { config, server };
    try {
      const draft = await api("create", { name, ...target });
      if (unsavedNames().includes(draft.name)) throw new Error(`${draft.name} is open and unsaved; choose another name`);
      keep(newWork(draft, ""));
      connectNext();
      location.hash = link("explore", draft.name);
    } catch (error) {
      fill(problem, messageOf(error));
    }
  }

  show();
  const form = h(
    "form",
    { className: "card stacked", onsubmit: create },
    h("h2", "", "New suite"),
    labelled("Name", input("", setter("name"), { placeholder: "orders", required: true, autofocus: true }), "The file is NAME.mcp.yaml. Nothing is written until you save."),
    segments("The server is", [["command", "A command"], ["url", "A URL"], ["config", "In a host's configuration"]], kind, (value) => ((kind = value), show())),
    fields,
    problem,
    h("div", "toolbar", h("button", "primary", "Connect"), h("a", { className: "button", href: link("suites") }, "Cancel")),
  );
  return h("main", "form", form);
}
