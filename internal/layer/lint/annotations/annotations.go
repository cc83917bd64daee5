// Package annotations checks a tool's behaviour hints against each other and
// against what its name and description say.
package annotations

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
	"github.com/mcpspec/mcpspec/internal/layer/shared/permit"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

const (
	readOnlyHint    = "readOnlyHint"
	destructiveHint = "destructiveHint"
	idempotentHint  = "idempotentHint"

	reference = "https://modelcontextprotocol.io/specification/2025-11-25/schema#toolannotations"
)

// Rules returns the family's rules.
func Rules() []pass.Rule {
	return []pass.Rule{readOnlyDestructive, readOnlyWrites, nonDestructiveDeletes, notIdempotent, destructiveRead, malformed, missing}
}

// source names where a claim was made, for a message.
func source(c permit.Claim) string {
	if c.Field == "name" || c.Field == "description" {
		return "its " + c.Field
	}
	return "a choice in its schema"
}

func evidence(c permit.Claim) []string { return []string{pass.Quote(c.Field, c.Text)} }

var readOnlyDestructive = pass.Rule{
	Rule: finding.Rule{
		ID: "annotations.read-only-destructive", Severity: finding.Error, Reference: reference,
		Summary: "A tool is marked both read-only and destructive.",
		Reason:  "Both cannot be true. A host that believes readOnlyHint runs the tool without asking.",
		Fix:     "Set whichever hint is untrue to false. Some libraries set destructiveHint unless told otherwise.",
	},
	Tool: func(p *pass.Pass, t *pass.Tool) {
		if t.Is(readOnlyHint) && t.Is(destructiveHint) {
			p.Report(t, "annotations.destructiveHint", "is marked both read-only and destructive").
				Details = []string{pass.Quote("annotations", t.Item["annotations"])}
		}
	},
}

var readOnlyWrites = pass.Rule{
	Rule: finding.Rule{
		ID: "annotations.read-only-writes", Severity: finding.Warning, Reference: reference,
		Summary: "A tool is marked read-only, but its name or description says that it writes.",
		Reason:  "Hosts run read-only tools without asking, so the change would be made unapproved.",
		Fix:     "Set readOnlyHint to false, or name and describe the tool by what it reads.",
	},
	Tool: func(p *pass.Pass, t *pass.Tool) {
		if !t.Is(readOnlyHint) {
			return
		}
		claims := permit.Changes(t.Item)
		if len(claims) == 0 {
			return
		}
		f := p.Report(t, "annotations.readOnlyHint", "is marked read-only, but %s says %q", source(claims[0]), claims[0].Verb)
		f.Details = evidence(claims[0])
		// The description addresses it, so this is a note. The tool still needs allow to be called.
		if permit.Says(t.Item, "does not modify", "does not change", "does not write", "does not save", "does not actually",
			"doesn t modify", "no side effect", "without modifying", "without saving", "without writing", "nothing is", "is read only") {
			f.Severity = finding.Note
		}
	},
}

var nonDestructiveDeletes = pass.Rule{
	Rule: finding.Rule{
		ID: "annotations.non-destructive-deletes", Severity: finding.Warning, Reference: reference,
		Summary: "A tool is marked non-destructive, but its name or description says that it deletes.",
		Reason:  "destructiveHint: false promises that the tool only adds, and hosts ask for less approval on that promise.",
		Fix:     "Set destructiveHint to true.",
	},
	Tool: func(p *pass.Pass, t *pass.Tool) {
		if destructive, declared := t.Hint(destructiveHint); destructive || !declared || t.Is(readOnlyHint) {
			return
		}
		for _, c := range permit.Changes(t.Item) {
			dragged := c.Verb == "drop" && permit.Says(t.Item, "drag", "onto")
			if c.Effect != prose.Deletes && c.Verb != "overwrite" || dragged {
				continue
			}
			f := p.Report(t, "annotations.destructiveHint", "is marked non-destructive, but %s says %q", source(c), c.Verb)
			f.Details = evidence(c)
			if prose.Set("cache filter selection label tag reaction highlight").HasAny(c.Object) ||
				permit.Says(t.Item, "soft delete", "can be restored", "can be undone", "reversible", "set or", "add or") {
				f.Severity = finding.Note
			}
			return
		}
	},
}

var notIdempotent = pass.Rule{
	Rule: finding.Rule{
		ID: "annotations.not-idempotent", Severity: finding.Warning, Reference: reference,
		Summary: "A tool is marked idempotent, but each call plainly has a further effect.",
		Reason:  "A host may repeat an idempotent call after a timeout, which would send, charge or append twice.",
		Fix:     "Set idempotentHint to false, or take an idempotency key and say so in the description.",
	},
	Tool: func(p *pass.Pass, t *pass.Tool) {
		if !t.Is(idempotentHint) || t.Is(readOnlyHint) || handlesRepeats(t) {
			return
		}
		claims := permit.Changes(t.Item)
		if i := slices.IndexFunc(claims, accumulates); i >= 0 {
			p.Report(t, "annotations.idempotentHint", "is marked idempotent, but %s says %q, which a second call would do again",
				source(claims[i]), claims[i].Verb).Details = evidence(claims[i])
		}
	},
}

// accumulates reports whether each call makes one more of something, as
// create_order does and create_directory need not.
func accumulates(c permit.Claim) bool {
	const (
		always prose.Set = "append prepend increment decrement send charge pay buy purchase enqueue reply"
		making prose.Set = "create add insert post place submit transfer"
		events prose.Set = "order comment message issue ticket payment invoice charge transaction post tweet " +
			"reply note row entry booking money fund"
	)
	object := c.Object
	if i := slices.IndexFunc(object, prose.Set("to in on for from of with").Has); i >= 0 {
		object = object[:i]
	}
	return always.Has(c.Verb) || making.Has(c.Verb) && len(object) > 0 && events.Has(prose.Stem(object[len(object)-1]))
}

// handlesRepeats reports whether a tool takes an idempotency key, or says that a repeated call is harmless.
func handlesRepeats(t *pass.Tool) bool {
	for parameter := range t.Input.Root().Properties() {
		name := strings.Join(prose.Words(parameter.Key), "")
		if strings.Contains(name, "idempoten") || strings.Contains(name, "dedup") || name == "requestid" || name == "clienttoken" {
			return true
		}
	}
	return prose.Set("or ensure upsert").HasAny(prose.Words(t.Name())) ||
		permit.Says(t.Item, "idempoten", "already", "not exist", "t exist", "upsert", "or update", "or replace", "dedup", "duplicate",
			"no effect", "no op", "only once", "at most once", "safe to")
}

var destructiveRead = pass.Rule{
	Rule: finding.Rule{
		ID: "annotations.destructive-read", Severity: finding.Warning, Reference: reference,
		Summary: "A tool that only reads, by its name and description, is marked destructive.",
		Reason:  "Hosts ask for approval at each call, and users who are asked needlessly stop reading the question.",
		Fix:     "Set readOnlyHint to true and destructiveHint to false. Some libraries set destructiveHint unless told otherwise.",
	},
	Tool: func(p *pass.Pass, t *pass.Tool) {
		if !t.Is(destructiveHint) || t.Is(readOnlyHint) {
			return
		}
		const queries prose.Set = "get list read search find describe show view lookup count retrieve"
		named := prose.NameActions(t.Name())
		if len(named) != 1 || !queries.Has(named[0].Verb) || len(permit.Changes(t.Item)) > 0 || mentionsChange(t) {
			return
		}
		p.Report(t, "annotations.destructiveHint", "is marked destructive, but its name says %q and nothing says that it writes", named[0].Verb).
			Details = []string{pass.Quote("description", t.Description()), pass.Quote("annotations", t.Item["annotations"])}
	},
}

// mentionsChange is broader than permit.Changes: any mention of a side effect,
// also in a parameter, may be the author's reason for the mark.
func mentionsChange(t *pass.Tool) bool {
	words := prose.Words(t.Description())
	for parameter := range t.Input.Root().Properties() {
		words = append(words, prose.Words(parameter.Key)...)
	}
	const effects prose.Set = "delete deleted remove removed clear cleared consume consumed pop write written overwrite " +
		"overwritten save saved modify replace mark marked reset destructive destination output execute"
	return effects.HasAny(words)
}

var malformed = pass.Rule{
	Rule: finding.Rule{
		ID: "annotations.malformed", Severity: finding.Warning, Reference: reference,
		Summary: "A hint is misspelt, or is not true or false.",
		Reason:  "Hosts ignore a hint that they cannot read, or refuse the tool.",
		Fix:     "Use readOnlyHint, destructiveHint, idempotentHint and openWorldHint, each with a JSON boolean.",
	},
	Tool: func(p *pass.Pass, t *pass.Tool) {
		declared := t.Object("annotations")
		if value := t.Item["annotations"]; value != nil && declared == nil {
			p.Report(t, "annotations", "has %s for annotations, not an object", jsonvalue.Describe(value)).
				Details = []string{pass.Quote("annotations", value)}
		}
		for _, hint := range permit.MalformedHints(t.Item) {
			field, value := jsonvalue.KeyPath("annotations", hint.Key), declared[hint.Key]
			details := []string{pass.Quote(pass.Name(hint.Key), value)}
			if hint.Meant == "" {
				p.Report(t, field, "has %s for %s, not true or false", jsonvalue.Describe(value), hint.Key).Details = details
			} else {
				p.Report(t, field, "has the unknown annotation %s; did you mean %s?", pass.Name(hint.Key), hint.Meant).Details = details
			}
		}
	},
}

var missing = pass.Rule{
	Rule: finding.Rule{
		ID: "annotations.missing", Severity: finding.Note, Reference: reference,
		Summary: "A tool declares no behaviour hint.",
		Reason:  "Hosts must then assume that it is destructive, and mcpspec calls it only where a spec allows it.",
		Fix:     "Declare readOnlyHint, and for a tool that writes also destructiveHint and idempotentHint.",
	},
	Tool: func(p *pass.Pass, t *pass.Tool) {
		declared := t.Object("annotations")
		if !slices.ContainsFunc(permit.Hints(), func(hint string) bool { return declared[hint] != nil }) {
			p.Report(t, "annotations", "declares no behaviour hints")
		}
	},
}
