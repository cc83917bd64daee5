package isolation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/layer/shared/source"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

const (
	// maxRounds is how many replies may lie between a search and the record that it leads to.
	maxRounds = 3
	// maxResources bounds the listed resources that are read, apart from those that name the owner's data.
	maxResources = 200
)

// explore has the owner make every request that only reads, and keeps them for the others to repeat.
func (x *test) explore(ctx context.Context) {
	x.findArguments(ctx)
	for _, q := range x.steps {
		if q.action != suite.CallTool || q.tool != nil && q.tool.Effect == exercise.Reads {
			x.ask(ctx, q)
			for _, arguments := range x.withParts(q.arguments) {
				search := *q
				search.arguments, search.shows = arguments, nil
				x.ask(ctx, &search)
			}
		}
	}
	readers := x.askLists(ctx)
	for _, t := range x.Tools {
		if t.Effect == exercise.Reads {
			readers = append(readers, toolReader(t))
		}
	}
	x.askReaders(ctx, readers)
	for _, from := range readers {
		x.askPagesAndPairs(ctx, from)
	}
	for _, from := range readers {
		for _, arguments := range x.widerArguments(from) {
			x.ask(ctx, from.request(arguments))
		}
		for _, q := range x.completions(from) {
			x.ask(ctx, q)
		}
	}

	// The owner calls a tool that may write only as a last resort, since it could hide or change the data.
	for _, t := range x.Tools {
		if mayRead(t) && slices.ContainsFunc(x.private, func(p *privateValue) bool { return !p.shown }) {
			known := len(x.reads)
			x.askReaders(ctx, []*reader{toolReader(t)})
			x.dropReadsWithoutPrivate(known)
		}
	}

	x.markByID()
}

// markByID marks the reads that fetch one of the owner's records by its id.
func (x *test) markByID() {
	// A tool that shows the data without an id is a list, whatever else it is sent.
	isList := map[string]bool{}
	for _, q := range x.reads {
		q.byID = x.namesRecord(q)
		isList[q.subject] = isList[q.subject] || len(q.shows) > 0 && !q.byID
	}
	for _, q := range x.reads {
		q.byID = q.byID && !isList[q.subject]
	}
}

// dropReadsWithoutPrivate keeps, of the reads from an index on, those that showed a private value.
func (x *test) dropReadsWithoutPrivate(from int) {
	x.reads = append(x.reads[:from], slices.DeleteFunc(x.reads[from:], func(q *request) bool { return len(q.shows) == 0 })...)
}

// mayRead reports whether a tool that is not known to be a read could be one.
func mayRead(t *exercise.Tool) bool {
	actions := prose.NameActions(t.Name())
	return t.Effect == exercise.MayWrite || t.Effect == exercise.Writes && len(actions) > 0 && actions[0].Effect == prose.Reads
}

// findArguments runs the finder on the tools that read.
func (x *test) findArguments(ctx context.Context) {
	x.Candidates = map[string]any{}
	for _, c := range slices.Backward(x.candidates) {
		if (c.origin != fromStep || c.isID) && !x.hasWholePrivate(c.value) {
			x.Candidates[c.name] = c.value
		}
	}
	permitted := x.Tools
	x.Tools = slices.DeleteFunc(slices.Clone(permitted), func(t *exercise.Tool) bool { return t.Effect != exercise.Reads })
	x.Find(ctx)
	x.Tools = permitted
	for _, t := range permitted {
		if best := x.Best(t); best != nil && best.Outcome != nil && best.Fatal() {
			f := unprovenRule.Newf("The tool %s did not answer the owner", t.Name()).About(t.Name())
			x.Report(t.Name(), f.With(best.Text, exercise.ArgumentsLine(best.Values), "fix the tool, or put it under deny"))
			x.aborted = true
		}
	}
}

// askLists asks for each list, reads the resources, and returns the templates and prompts.
func (x *test) askLists(ctx context.Context) []*reader {
	list := func(list session.List) []catalog.Item {
		if !x.Session.Identity.Declares(list.Capability) {
			return nil
		}
		return catalog.Items(jsonvalue.Array(x.ask(ctx, listRequest(list)).body["response"]))
	}
	list(session.Tools)
	if x.Session.Identity.Declares("tasks", "list") {
		x.ask(ctx, listRequest(session.List{Method: "tasks/list", Key: "tasks"}))
	}
	resources, skipped := list(session.Resources), 0
	for i, resource := range resources {
		// New resources are usually at one end of the list.
		q := resourceRequest(resource.Text("uri"))
		if min(i, len(resources)-1-i) < maxResources/2 || x.namesRecord(q) || x.hasPrivate(map[string]any(resource)) {
			x.ask(ctx, q)
		} else {
			skipped++
		}
	}
	if skipped > 0 {
		x.remark(fmt.Sprintf("Not read: %d of the %d listed resources", skipped, len(resources)))
	}
	var readers []*reader
	for _, s := range slices.Concat(source.Templates(list(session.ResourceTemplates)), source.Prompts(list(session.Prompts))) {
		readers = append(readers, sourceReader(s))
	}
	return readers
}

// askReaders tries the candidates on each reader, again while the replies bring new ones.
func (x *test) askReaders(ctx context.Context, readers []*reader) {
	for round, known := 0, -1; round < maxRounds && known < len(x.candidates); round++ {
		known = len(x.candidates)
		for _, from := range readers {
			for _, arguments := range x.lookups(from.Tool) {
				x.askReader(ctx, from, arguments)
			}
		}
		for _, c := range x.candidates {
			if uri := textOf(c.value); strings.Contains(uri, "://") && !isAddress(uri) && x.Session.Identity.Declares("resources") {
				x.ask(ctx, resourceRequest(uri))
			}
		}
	}
}

func (x *test) askReader(ctx context.Context, from *reader, arguments map[string]any) *request {
	q := from.request(arguments)
	x.ask(ctx, q)
	if from.best == nil && len(q.shows) > 0 && !x.hasWholePrivate(arguments) {
		from.best = arguments
	}
	return q
}

// ask makes a request as the owner, unless it has been made, and notes what it shows.
func (x *test) ask(ctx context.Context, q *request) *reply {
	key := q.key()
	if x.asked[key] || !x.canAsk(ctx, q) {
		return &reply{}
	}
	x.asked[key] = true
	r := x.send(ctx, x.Session, q)
	if r.unanswered != "" {
		x.reportOwnerUnanswered(ctx, q, r)
		return r
	}
	q.worked = !r.failed
	if q.tool != nil && q.worked {
		x.MarkVerified(q.target)
		q.nextPage = nextPage(q, r)
	}
	for _, p := range x.private {
		if find(r.body, absentFrom(q.sent(), p.needles)) != nil {
			p.shown, q.shows = true, append(q.shows, p)
		} else if !r.failed && p.isIn(q.sent()) && p.isIn(r.body) {
			p.echoed = true
		}
	}
	if len(q.shows) > 0 {
		x.addFoundCandidates(r)
		x.showsPrivate[q.subject] = true
	}
	// A private value that another user has sent can no longer show a leak, so it is sent only to find another.
	if len(q.shows) > 0 || !x.hasWholePrivate(q.sent()) {
		x.reads = append(x.reads, q)
	} else if !r.failed && x.hasWholePrivate(r.body) {
		x.onlyEchoes = append(x.onlyEchoes, q)
	}
	return r
}

func (x *test) canAsk(ctx context.Context, q *request) bool {
	return !x.aborted && !x.silent[q.subject] && ctx.Err() == nil
}

func (x *test) reportOwnerUnanswered(ctx context.Context, q *request, r *reply) {
	x.silent[q.subject] = true
	x.reportUnanswered(ctx, x.Session, "the owner", q, r)
}

// reportUnseen reports the private values that no leak could have been seen for.
func (x *test) reportUnseen() {
	anyShown := slices.ContainsFunc(x.private, func(p *privateValue) bool { return p.shown })
	for _, p := range x.private {
		if p.sentByStep {
			x.remark("A step sends " + p.name() + " as another user, so it counts as a leak only beside an id of the owner's")
		}
		if p.shown {
			continue
		}
		f := unprovenRule.Newf("No request showed %s to the owner, so a leak of it could not have been seen", p.name())
		switch {
		case p.echoed && anyShown:
			x.remark("Not checked: " + p.name() + ", which came back only where it was sent")
			continue
		case p.echoed:
			f = f.With("it came back only where it was sent, which is an echo; store a second private value in the same record")
		case len(x.Decision.Withheld) > 0:
			f = f.With("the steps must store it, and a request must read it back; if that takes a tool that was not called, name it under allow")
		default:
			f = f.With("the steps must store it, and a request must read it back; if a tool needs values that are not captured, give them under arguments")
		}
		x.Report(p.name(), suite.Locate(f, p.source.Pos()))
	}
	for _, q := range x.onlyEchoes {
		if anyShown && !x.showsPrivate[q.subject] {
			x.remark("Not checked: " + q.subject + ", which returned a private value only when it was sent that value")
		}
	}
}
