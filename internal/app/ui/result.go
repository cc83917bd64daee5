package ui

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/app/sample"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/scope"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
)

const (
	// maxFields is how many fields of a result can be picked.
	maxFields = 300
	// maxNotifications is how many are shown with a result.
	maxNotifications = 200
	// minVariable is the shortest value of a variable that is looked for in a result. A shorter one could be there by chance.
	minVariable = 4
)

// An exchange is a step's request and its reply.
type exchange struct {
	step.Exchange
	// variables has the name of each that went into the test so far, by its value.
	variables map[string]string
}

// A result is a reply for the page, with its secrets masked.
type result struct {
	Response  any     `json:"response"`
	LatencyMs float64 `json:"latencyMs"`
	IsError   bool    `json:"isError"`
	// Notifications are the last of the NotificationCount that came before the reply.
	Notifications     []any `json:"notifications"`
	NotificationCount int   `json:"notificationCount"`
	// Checks are the keys of a step that this reply passes, less what would change.
	Checks map[string]any `json:"checks"`
	Fields []field        `json:"fields"`
}

// A field is a value within a result that a sample or a capture can take.
type field struct {
	// Path has the keys and indexes, and Expression reads it.
	Path       []any  `json:"path"`
	Expression string `json:"expression"`
	Shown      string `json:"shown"`
	// Sample is a variable or a placeholder if the value would change.
	Sample any `json:"sample"`
}

// variablesOf finds the variables that the requests up to a step's have read.
func (x *experiment) variablesOf(s *suite.Step, vars *scope.Scope) map[string]string {
	names := map[string]string{}
	for _, earlier := range x.Steps[:slices.Index(x.Steps, s)+1] {
		for _, use := range slices.Concat(earlier.Target.Uses(), earlier.Arguments.Uses()) {
			switch value, _ := vars.Lookup(use.Name); value.(type) { // The step has reported any error.
			case string, json.Number:
				names[fmt.Sprint(value)] = use.Name
			}
		}
	}
	maps.DeleteFunc(names, func(value, _ string) bool { return len(value) < minVariable })
	return names
}

// asTemplate writes a value with the variables that it repeats. It is empty if
// there are none, or if the rest of the value would change.
func (e *exchange) asTemplate(key string, value any, options sample.Options) string {
	if name := e.variables[fmt.Sprint(value)]; name != "" {
		return "<<" + name + ">>"
	}
	text, _ := value.(string)
	written, rest := template.Escape(text), text
	for _, known := range slices.Sorted(maps.Keys(e.variables)) {
		written, rest = strings.ReplaceAll(written, known, "<<"+e.variables[known]+">>"), strings.ReplaceAll(rest, known, "")
	}
	if rest == text || !options.LooksSteady(key, rest) {
		return ""
	}
	return written
}

func (e *exchange) show(env environ.Env, secrets *secret.Masker) *result {
	r := &result{
		Response: mask(e.Reply.Fields, secrets), LatencyMs: step.Milliseconds(e.Reply.Latency),
		IsError: sample.IsError(e.Reply.Fields), Checks: map[string]any{}, Fields: []field{},
		Notifications: []any{}, NotificationCount: len(e.Notifications),
	}
	for _, notification := range e.Notifications[max(len(e.Notifications)-maxNotifications, 0):] {
		r.Notifications = append(r.Notifications, mask(notification.Fields, secrets))
	}
	options := sample.Options{Secrets: secrets, Env: env, Now: time.Now()}
	options.Variable = func(key string, value any) string { return e.asTemplate(key, value, options) }
	var out yamlwriter.Document
	options.WriteStep(&out, "", sample.Step{
		Method: e.Method, Target: "unused", Arguments: e.Arguments, Replies: []map[string]any{e.Reply.Fields},
	})
	written, _ := yamltree.Parse("", out.Bytes()) // Without it there is nothing to suggest.
	for _, document := range written {
		r.Checks = jsonvalue.Object(document.Value())
		maps.DeleteFunc(r.Checks, func(key string, _ any) bool { return key != "result" && key != "error" && key != "assert" })
	}
	if r.IsError {
		return r
	}
	content := step.ReadContent(e.Method, jsonvalue.Object(r.Response, "result"))
	value, _ := content.Value()
	if written := options.Variable("", value); written != "" {
		r.Checks["result"] = map[string]any{"equals": written}
	}
	suggested := jsonvalue.Object(r.Checks, "result")
	if value != "" {
		r.addFields([]any{}, suite.VarResult, value, cmp.Or(suggested["equals"], suggested["contains"]))
	}
	return r
}

// addFields adds the scalars within a value. suggested is the part of the sample that stands for it, if any.
func (r *result) addFields(path []any, expression string, value, suggested any) {
	array, object := jsonvalue.Array(value), jsonvalue.Object(value)
	for i, element := range array {
		var within any
		if elements := jsonvalue.Array(suggested); i < len(elements) {
			within = elements[i]
		}
		r.addFields(append(slices.Clip(path), i), jsonvalue.IndexPath(expression, i), element, within)
	}
	for _, key := range jsonvalue.Keys(object) {
		written := template.Escape(key)
		r.addFields(append(slices.Clip(path), written), jsonvalue.KeyPath(expression, key), object[key], jsonvalue.Get(suggested, written))
	}
	if len(array)+len(object) > 0 || len(r.Fields) == maxFields {
		return
	}
	if suggested == nil && value != nil {
		suggested = "<<any." + strings.Replace(jsonvalue.Type(value), "integer", "number", 1) + ">>"
	}
	r.Fields = append(r.Fields, field{path, expression, jsonvalue.Show(value), suggested})
}
