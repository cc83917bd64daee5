// What the page and the Go code send each other. The Go types of the same names have the comments.

/** A number that JavaScript would round stays as it was written. */
interface ExactNumber {
  readonly rawJSON: string;
}
type Json = null | boolean | number | string | ExactNumber | Json[] | JsonObject;
type JsonObject = { [key: string]: Json | undefined };
type Path = (string | number)[];

interface JSON {
  parse(text: string, reviver: (key: string, value: unknown, context: { source?: string }) => unknown): unknown;
  rawJSON(text: string): ExactNumber;
  isRawJSON(value: unknown): value is ExactNumber;
}

type Draft = { name: string; text: string; version: string };
type SelectedTest = Draft & { suite: number; test: number };
type Target = Draft & { suite: number; profile: string };
type TestKey = { file: string; suite: string; name: string };
type Mistake = { file: string; line: number; message: string; source: string; caret: number };

type ListedTest = { name: string; layer: string; line: number };
type ListedFile = {
  name: string;
  canOpen: boolean;
  suites: { name: string; tests: ListedTest[] }[];
  mistakes: Mistake[];
};
type Listing = { path: string; canCreate: boolean; files: ListedFile[] };
type LastResult = TestKey & { status: string; warned: boolean; facts: string };
type Status = {
  isRunning: boolean;
  isStopping: boolean;
  done: { passed: number; failed: number; skipped: number };
  total: number;
  activity: string;
  results: LastResult[];
};
type ShownResult = { title: string; status: string; facts: string; html: string };
type Change = { name: string; version: string; isNew: boolean; diff: string };

type OutlinedTest = { name: string; layer: string; firstLine: number; lastLine: number };
type OutlinedSuite = { profiles: string[]; users: string[]; variables: string[]; tests: OutlinedTest[] };
type Outline = {
  suites: OutlinedSuite[] | null;
  mistakes: Mistake[];
  variables: string[];
  value: Json;
  disk: (Draft & { diff: string }) | null;
};

type Trial = { failed: boolean; started: boolean; html: string };
type Entry = { declaration: JsonObject; hints: string[] | null; severity: string; html: string };
type Survey = Trial & {
  server: Entry;
  transport: string;
  protocol: string;
  tools: Entry[];
  resources: Entry[];
  prompts: Entry[];
};
type Field = { path: Path; expression: string; shown: string; sample: Json };
type Result = {
  response: JsonObject;
  latencyMs: number;
  isError: boolean;
  notifications: JsonObject[];
  notificationCount: number;
  checks: JsonObject;
  fields: Field[];
};
type CallReply = Trial & { ask: string[]; results: Record<number, Result | undefined> };
type Config = { name: string; servers: string[] | null };
type CreateRequest = { name: string; command?: string; url?: string; pairs?: string; config?: string; server?: string };

/** Each route, with its request and its reply. */
type Routes = {
  list: [{}, Listing];
  details: [TestKey, ShownResult[]];
  changes: [{}, Change[]];
  accept: [Pick<Change, "name" | "version">, {}];
  run: [Partial<TestKey> & { draft?: SelectedTest }, ShownResult[]];
  status: [{}, Status];
  stop: [{}, {}];
  open: [{ name: string }, Draft];
  check: [SelectedTest, Outline];
  edit: [SelectedTest & { value: JsonObject | null }, Draft & { outline: Outline }];
  save: [Draft & { anyway: boolean }, { version: string; refusal: string; results: ShownResult[] | null }];
  configs: [{ name: string }, Config[]];
  create: [CreateRequest, Draft];
  connect: [Target & { as: string; resume: boolean }, Survey | null];
  call: [Target & { test: JsonObject; allowed: string[] }, CallReply];
  disconnect: [{}, string];
};

/** What may be set on a new element. */
type Properties = Partial<
  Pick<
    HTMLElement,
    | "id"
    | "className"
    | "title"
    | "role"
    | "hidden"
    | "tabIndex"
    | "autofocus"
    | "spellcheck"
    | "autocapitalize"
    | "textContent"
  > &
    Pick<
      HTMLElement,
      | "ariaLabel"
      | "ariaLive"
      | "ariaHidden"
      | "ariaCurrent"
      | "ariaExpanded"
      | "ariaDisabled"
      | "ariaBusy"
      | "onclick"
      | "onchange"
      | "onsubmit"
    > &
    Pick<
      HTMLInputElement,
      "type" | "name" | "value" | "checked" | "placeholder" | "required" | "readOnly" | "autocomplete" | "src" | "alt"
    > & { href: string; selected: boolean; open: boolean; controls: boolean; rows: number; wrap: string }
>;

/** A screen. Its signal ends when another takes its place. */
type View = (name: string, query: URLSearchParams, signal: AbortSignal) => Promise<HTMLElement>;
type Child = Node | string | false | null | undefined | Child[];
/** A value with its label. */
type Option = [string, string];
