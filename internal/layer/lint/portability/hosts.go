package portability

// A host is a client or a model API that receives tool definitions.
type host struct {
	// name is what a spec calls it.
	name, title string
	// optIn hosts are modes that most servers never use, so they are checked
	// only when a spec names them.
	optIn bool
}

var (
	anthropic       = host{name: "anthropic", title: "the Anthropic API"}
	anthropicStrict = host{name: "anthropic-strict", title: "Anthropic's strict mode", optIn: true}
	bedrock         = host{name: "bedrock", title: "Bedrock Converse"}
	claudeCode      = host{name: "claude-code", title: "Claude Code"}
	copilotCLI      = host{name: "copilot-cli", title: "Copilot CLI"}
	cursor          = host{name: "cursor", title: "Cursor"}
	gemini          = host{name: "gemini", title: "Gemini"}
	openAI          = host{name: "openai", title: "the OpenAI API"}
	openAIApps      = host{name: "openai-apps", title: "OpenAI's app review", optIn: true}
	openAIStrict    = host{name: "openai-strict", title: "OpenAI's strict mode", optIn: true}
	typeScriptSDK   = host{name: "typescript-sdk", title: "a TypeScript SDK client"}
	vsCode          = host{name: "vscode", title: "VS Code Copilot"}

	hosts = []host{
		anthropic, anthropicStrict, bedrock, claudeCode, copilotCLI, cursor,
		gemini, openAI, openAIApps, openAIStrict, typeScriptSDK, vsCode,
	}
)

// An outcome is what a host does about a definition that breaks its limit.
type outcome int

const (
	losesAll outcome = iota
	losesTool
	losesExcess
	alters
	cuts
)

var outcomeWords = map[outcome]struct{ singular, plural string }{
	losesAll:    {"rejects it and loses all tools", "reject it and lose all tools"},
	losesTool:   {"rejects it and loses this tool", "reject it and lose this tool"},
	losesExcess: {"loses the tools beyond its limit", "lose the tools beyond the limit"},
	alters:      {"alters it and loses no tool", "alter it and lose no tool"},
	cuts:        {"cuts it short and loses no tool", "cut it short and lose no tool"},
}

// A grade says how good the evidence for a limit is.
type grade string

const (
	vendorPage   grade = "vendor's page"
	vendorSource grade = "vendor's source"
	quotedCopy   grade = "vendor's text as quoted elsewhere"
	issueOnly    grade = "issue thread"
	thirdParty   grade = "third party's claim"
)

// A source is where a limit was read, with the date of the page if it has one.
type source struct {
	grade       grade
	where, date string
}

// A limit is what one host accepts for one feature.
type limit struct {
	host    host
	outcome outcome
	// max is the most that the host takes, for a numeric limit.
	max int
	// caveat says why the limit may not apply today, which makes it a note.
	caveat string
	source source
}
