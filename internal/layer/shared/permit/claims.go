package permit

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

// A Claim is an action that a tool says it takes, and the field that says so.
type Claim struct {
	prose.Action
	Field string
}

// Changes returns every claim that the tool changes something.
func Changes(t catalog.Item) []Claim {
	named, described := prose.NameActions(t.Name()), prose.DescribedActions(t.Description())
	describedAsRead := opensWithRead(described)
	computes := len(described) > 0 && onlyComputes(described[0])

	var claims []Claim
	for _, action := range named {
		switch {
		case !action.Effect.Changes() || onlyComputes(action):
		case action.MayBeNoun() && !usedAsVerb(action, described):
		case computingVerbs.Has(action.Verb) && (computes || describedAsRead && len(action.Object) == 0):
		case action.Verb == "add" && len(action.Object) == 0:
		default:
			claims = append(claims, Claim{action, "name"})
		}
	}
	for _, action := range described {
		if action.Effect.Changes() && !onlyComputes(action) {
			claims = append(claims, Claim{action, "description"})
		}
	}
	// On a tool that lists or searches, an action parameter is a filter.
	if !describedAsRead && !opensWithRead(named) {
		claims = append(claims, enumClaims(t)...)
	}
	return append(claims, runsAnything(t, described)...)
}

// usedAsVerb reports whether a word such as post, in a name, is used as a verb.
func usedAsVerb(action prose.Action, described []prose.Action) bool {
	const (
		mostlyVerbs prose.Set = "update set upload edit drop clear truncate stop kill restart reboot shutdown reset " +
			"toggle increment deploy install restore put buy sell cleanup"
		// verbObjects are the objects that make a verb of the others: post_message, place_order.
		verbObjects prose.Set = "message comment tweet fund money order payment change"
	)
	if len(described) > 0 {
		opening := described[0]
		if opening.Effect.Changes() {
			return true
		}
		// "Gets the update feed" uses the word as a noun, and set_union computes.
		if opening.Effect == prose.Reads && prose.Set(action.Verb).HasAny(opening.Object) || prose.Set("compute calculate").Has(opening.Verb) {
			return false
		}
	}
	leads := prose.Words(action.Text)[0] == action.Verb
	return leads && (mostlyVerbs.Has(action.Verb) || len(action.Object) == 1 && verbObjects.HasAny(action.Object) && !opensWithRead(described))
}

func opensWithRead(actions []prose.Action) bool {
	return len(actions) > 0 && actions[0].Effect == prose.Reads
}

// runsAnything returns the claim that the tool runs a caller's commands, which
// can do whatever the caller likes.
func runsAnything(t catalog.Item, described []prose.Action) []Claim {
	if len(described) == 0 || !prose.Set("run execute exec").Has(described[0].Verb) {
		return nil
	}
	object := described[0].Object
	takesAny := prose.Set("shell bash arbitrary any").HasAny(object) && prose.Set("command script code").HasAny(object) ||
		len(object) > 1 && object[0] == "a" && object[1] == "command"
	if !takesAny || Says(t, "read only", "readonly", "sandbox", "allowlist", "whitelist") {
		return nil
	}
	return []Claim{{described[0], "description"}}
}

// enumClaims returns the changes that a parameter such as action lets a caller choose.
func enumClaims(t catalog.Item) []Claim {
	var claims []Claim
	for _, parameter := range []string{"action", "command", "op", "operation", "subcommand"} {
		for _, member := range jsonvalue.Strings(t.Object("inputSchema", "properties", parameter), "enum") {
			for _, action := range prose.NameActions(member) {
				plain := !action.MayBeNoun() || action.Verb == "set" || action.Verb == "update"
				if action.Effect.Changes() && plain && !prose.Set("add replace").Has(action.Verb) && !onlyComputes(action) {
					claims = append(claims, Claim{action, "inputSchema.properties." + parameter + ".enum"})
				}
			}
		}
	}
	return claims
}

// Says reports whether the tool's description holds any of the phrases.
func Says(t catalog.Item, phrases ...string) bool {
	text := " " + strings.Join(prose.Words(t.Description()), " ")
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, " "+phrase) })
}
