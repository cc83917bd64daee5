// The form of one step.

import { argumentsForm } from "./arguments.js";
import { assertionsBox, checkForm } from "./checks.js";
import { userOptions } from "./connection.js";
import { input, optionsOf, select } from "./controls.js";
import { button, details, fill, h } from "./dom.js";
import { entriesOf, kinds, schemaOf, targetOf } from "./entries.js";
import { captureList, fieldList } from "./fields.js";
import { only, textOf, unlessEmpty, without } from "./json.js";
import { resultView } from "./result.js";

/**
 * @typedef {object} StepContext
 * @property {string} id
 * @property {number} number From 1.
 * @property {Survey | null} survey
 * @property {string[]} users
 * @property {() => string[]} variables Those of the suite and of earlier steps.
 * @property {Result | undefined} result
 * @property {string} snapshotFile
 * @property {() => JsonObject} step Returns it as it is now.
 * @property {(key: string, value: Json | undefined) => void} set
 * @property {(step: JsonObject) => void} replace Also draws the form again.
 * @property {() => void} forgetResult
 * @property {() => void} remove
 */

/** @type {Option[]} */
const actions = [
  ["tool", "Call the tool"],
  ["resource", "Read the resource"],
  ["prompt", "Get the prompt"],
];

/**
 * @param {string} kind
 * @param {StepContext} context
 */
function requestRow(kind, { id, number, survey, users, step, set, replace, forgetResult }) {
  /**
   * @param {string} action
   * @param {string} target
   */
  const retarget = (action, target) => {
    forgetResult();
    replace({ ...without(step(), kind, "arguments"), [action]: target });
  };
  const target = textOf(step()[kind]);
  const targets = entriesOf(survey, kind).map(targetOf);
  const named = { id: `${id}-target`, className: "code", ariaLabel: `The ${kind} of step ${number}` };
  const control =
    targets.length > 0 && kind !== "resource"
      ? select([["", `Choose a ${kind}`], ...optionsOf(targets)], target, (name) => retarget(kind, name), named)
      : input(target, (text) => set(kind, text), named);
  const uris =
    kind === "resource" &&
    h(
      "datalist",
      { id: `${id}-uris` },
      targets.map((value) => h("option", { value })),
    );
  if (uris) control.setAttribute("list", uris.id);
  const actionMenu = select(actions, kind, (action) => retarget(action, ""), {
    className: "short",
    ariaLabel: `What step ${number} does`,
  });
  const choices = userOptions(users).with(0, ["", "as the test's user"]);
  const userMenu = select(choices, textOf(step().as), (user) => set("as", unlessEmpty(user)), {
    className: "short",
    ariaLabel: `The user of step ${number}`,
  });
  return h("div", "item", actionMenu, control, uris, users.length > 0 && userMenu);
}

/** @param {StepContext} context */
function replyView(context) {
  const { id, result } = context;
  if (!result?.fields.length) return result && resultView(result);
  return [fieldList(result.fields, context), details("The reply", () => resultView(result), { id: `${id}-reply` })];
}

/** @param {StepContext} context */
export function stepForm(context) {
  const { number, survey, variables, set } = context;
  const step = context.step();
  const remove = button("Remove", context.remove, { className: "small", ariaLabel: `Remove step ${number}` });
  const section = h("section", { className: "step stacked", ariaLabel: `Step ${number}` });
  const heading = h("div", "toolbar", h("h3", "grow", `Step ${number}`), remove);
  const kind = kinds.find((one) => one in step);
  if (!kind) {
    const [action] = Object.keys(only(step, "request", "wait", "exec", "flow"));
    fill(section, heading, h("p", "muted", "This ", action && h("code", "", action), " step is edited in the YAML."));
    return section;
  }
  const target = textOf(step[kind]);
  const declaration = entriesOf(survey, kind).find((entry) => targetOf(entry) === target)?.declaration;
  const schema = declaration && schemaOf(declaration);
  const hasArguments = kind !== "resource" && target !== "";
  fill(
    section,
    heading,
    requestRow(kind, context),
    hasArguments &&
      argumentsForm(`Arguments of step ${number}`, schema, step.arguments, variables, (value) =>
        set("arguments", value),
      ),
    replyView(context),
    checkForm(context),
    captureList(context),
    assertionsBox(context),
  );
  return section;
}
