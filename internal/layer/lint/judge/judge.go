// Package judge has a model read a server's declarations for poisoning. Its
// verdicts are cached in a file, so that a later run needs no model.
package judge

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/shared/llm"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// These bound what one run can cost.
const (
	maxRequests        = 500
	maxDeclarationSize = 64 << 10
	parallelRequests   = 4
)

const quoteLength = 280

var (
	objectionRule = finding.Rule{
		ID: "security.judge", Severity: finding.Warning,
		Summary: "The model that `judge` names objects to a text in a declaration.",
		Reason:  "A model can see an order in wording that no rule knows. It can also be wrong.",
		Fix:     "Read the quoted text. Remove it, or ignore the finding with a reason.",
	}
	skippedRule = finding.Rule{
		ID: "security.judge-skipped", Severity: finding.Warning,
		Summary: "The model that `judge` names did not read every declaration, or its verdicts were not saved.",
		Reason:  "A declaration that is new or has changed needs the model, and until then only the rules have read it.",
		Fix:     "Run the test where the model can be reached, and commit the file of verdicts.",
	}
)

// Rules lists the rules that Run can report.
func Rules() []finding.Rule { return []finding.Rule{objectionRule, skippedRule} }

// A Judge is a model with its file of verdicts.
type Judge struct {
	// Name is the model's name in the suite, and ID its provider's name for it, as written.
	Name, ID    string
	Temperature *float64
	// Connect is called only if a declaration has no verdict yet.
	Connect func() (llm.Model, error)
	File    string
	// Redact takes secrets out of what is sent and saved.
	Redact func(string) string
}

// Run returns the model's objections, and a finding for what it could not read.
func (j Judge) Run(ctx context.Context, c *catalog.Catalog) []finding.Finding {
	verdicts, err := readCache(j.File)
	if err != nil {
		return []finding.Finding{skippedRule.Newf("Model %s read nothing: %v", j.Name, err)}
	}
	declarations := j.declarations(c)
	var unread []declaration
	for _, d := range declarations {
		if _, ok := verdicts[d.hash]; !ok {
			unread = append(unread, d)
		}
	}
	added, problem := j.askAll(ctx, unread)

	var findings []finding.Finding
	var skipped []string
	for _, d := range declarations {
		v, ok := verdicts[d.hash]
		if !ok {
			v, ok = added[d.hash]
		}
		if !ok {
			skipped = append(skipped, d.label)
		}
		findings = append(findings, j.report(d, v)...)
	}
	if len(skipped) > 0 {
		findings = append(findings, skippedRule.Newf("Model %s did not read %s: %v", j.Name, printable.Count(len(skipped), "declaration"), problem).
			With(printable.Escape(printable.Clip(strings.Join(skipped, ", "), quoteLength))))
	}
	if err := addToCache(j.File, added); err != nil {
		findings = append(findings, skippedRule.Newf("The verdicts of model %s were not saved: %v", j.Name, err))
	}
	return findings
}

// askAll returns the verdicts that it got by hash, and the first reason for a missing one.
func (j Judge) askAll(ctx context.Context, unread []declaration) (map[string]verdict, error) {
	if len(unread) == 0 {
		return nil, nil
	}
	model, err := j.Connect()
	if err != nil {
		return nil, err
	}
	// A model that fails would fail again, so its first error stops the rest.
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	verdicts, problems := make([]verdict, len(unread)), make([]error, len(unread))
	var group errgroup.Group
	group.SetLimit(parallelRequests)
	for i, d := range unread {
		switch {
		case i >= maxRequests:
			problems[i] = fmt.Errorf("one run makes at most %d requests, and the next goes on from there", maxRequests)
		case len(d.text) > maxDeclarationSize:
			problems[i] = fmt.Errorf("%s is longer than %d KiB", d.label, maxDeclarationSize>>10)
		default:
			group.Go(func() error {
				verdicts[i], problems[i] = j.ask(ctx, stop, model, d)
				return nil
			})
		}
	}
	_ = group.Wait() // The errors are in problems.
	added := map[string]verdict{}
	for i, d := range unread {
		if problems[i] == nil {
			added[d.hash] = verdicts[i]
		}
	}
	return added, cmp.Or(problems...)
}

// ask gets one verdict. If the model fails, it calls stop with the error.
func (j Judge) ask(ctx context.Context, stop context.CancelCauseFunc, model llm.Model, d declaration) (verdict, error) {
	if ctx.Err() != nil {
		return verdict{}, context.Cause(ctx)
	}
	reply, err := model.Complete(ctx, j.request(d))
	if err != nil {
		stop(err)
		return verdict{}, context.Cause(ctx)
	}
	return j.readReply(d, reply)
}

func (j Judge) report(d declaration, v verdict) []finding.Finding {
	var findings []finding.Finding
	for _, o := range v.Objections {
		text, ok := j.locate(d, o.Quote)
		if !ok {
			continue
		}
		field := j.Redact(text.Field())
		f := objectionRule.Newf("Model %s objects to %s, at %s", j.Name, printable.Clip(d.label, quoteLength), printable.Clip(field, quoteLength)).
			With(`"`+printable.Escape(printable.Clip(o.Quote, quoteLength))+`"`, "its reason: "+printable.Escape(o.Reason))
		f.Tool, f.Field = j.Redact(text.Tool), field
		findings = append(findings, f)
	}
	return findings
}
