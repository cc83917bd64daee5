package isolation

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// maxViews bounds the requests that the owner makes after each write.
const maxViews = 12

// A view is a request through which the owner watches the private data.
type view struct {
	*request
	baseline *state
	// volatile holds the places that change by themselves, such as times and counters.
	volatile map[string]bool
}

// A state is what one reply says of the private data.
type state struct {
	facts map[fact]bool
	shows []*privateValue
	// isEmpty means that it has none of the owner's data.
	isEmpty bool
	// size counts the lines and scalars of the whole reply.
	size int
}

// A fact is a scalar, or a word of a text, at its place.
type fact struct {
	path string
	// word tells the words at one path apart.
	word  string
	value string
}

func (f fact) place() string { return f.path + " " + f.word }

// openViews picks the requests that between them show all that the owner can see, those by id first.
func (x *test) openViews(ctx context.Context) []*view {
	var views []*view
	seen, tried := map[string]bool{}, map[string]bool{}
	for _, byID := range []bool{true, false} {
		for _, q := range x.reads {
			if q.byID != byID || !q.showsOwnersData() || len(views) == maxViews || !byID && tried[q.subject] {
				continue
			}
			tried[q.subject] = true
			v := &view{request: q, volatile: map[string]bool{}}
			first := x.readView(ctx, v)
			if first == nil || first.isEmpty {
				continue
			}
			known := len(seen)
			for f := range first.facts {
				seen[f.value] = true
			}
			// One list is always watched, as a record can vanish from lists alone.
			if len(seen) == known && slices.ContainsFunc(views, func(v *view) bool { return v.byID == byID }) {
				continue
			}
			views = append(views, v)
		}
	}
	// Whole rounds are compared, since one view may count the requests of another.
	first, second := x.readViews(ctx, views), x.readViews(ctx, views)
	views = slices.DeleteFunc(views, func(v *view) bool { return first[v] == nil || second[v] == nil })
	for _, v := range views {
		v.noteVolatile(first[v], second[v])
		v.baseline = second[v]
	}
	if len(views) == 0 && len(x.showsPrivate) > 0 {
		x.Report("views", unprovenRule.Newf("The owner can no longer see the private values, so a write to them could not have been seen"))
	}
	return views
}

// readViews returns the state of each view that still shows something and answers.
func (x *test) readViews(ctx context.Context, views []*view) map[*view]*state {
	states := map[*view]*state{}
	for _, v := range views {
		if v.baseline != nil && v.baseline.isEmpty {
			continue
		}
		if now := x.readView(ctx, v); now != nil {
			states[v] = now
		}
	}
	return states
}

// readView makes a view's request as the owner. It returns nil if there is no answer.
func (x *test) readView(ctx context.Context, v *view) *state {
	if !x.canAsk(ctx, v.request) {
		return nil
	}
	r := x.send(ctx, x.Session, v.request)
	if r.unanswered == "" && r.status == http.StatusUnauthorized {
		r.unanswered = r.String()
	}
	if r.unanswered != "" {
		x.reportOwnerUnanswered(ctx, v.request, r)
		return nil
	}
	return x.stateOf(v, r)
}

func (x *test) stateOf(v *view, r *reply) *state {
	s := &state{facts: map[fact]bool{}}
	for _, p := range v.shows {
		if find(r.body["response"], p.needles) != nil {
			s.shows = append(s.shows, p)
		}
	}
	s.isEmpty = r.failed || len(v.shows) > 0 && len(s.shows) == 0
	payloads := r.payloads()
	eachScalar(payloads, func(_ string, scalar any) { s.size += 1 + strings.Count(textOf(scalar), "\n") })
	// A list may also hold what others rightly add.
	records, isInList := x.records(r)
	switch {
	case v.byID && !isInList:
		records = payloads
	case v.byID:
		records = append(records, x.recordWithoutLists(payloads)...)
	}
	for _, record := range records {
		s.add("", record)
	}
	// A word that has a private value may be a whole list in some encoding. Its loss is seen in shows.
	maps.DeleteFunc(s.facts, func(f fact, _ bool) bool { return x.hasPrivate(f.value) })
	return s
}

// recordWithoutLists returns the other fields of a record whose private value is in a list, such as its comments.
func (x *test) recordWithoutLists(payloads []any) []any {
	var list []any
	for _, payload := range payloads {
		if record := maps.Clone(jsonvalue.Object(payload)); x.isID(record["id"]) {
			maps.DeleteFunc(record, func(_ string, value any) bool { return jsonvalue.Array(value) != nil })
			list = append(list, record)
		}
	}
	return list
}

func (s *state) add(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			s.add(jsonvalue.KeyPath(path, key), member)
		}
	case []any:
		for _, element := range value {
			s.add(path+"[]", element)
		}
	case string:
		for line := range strings.Lines(value) {
			words := strings.Fields(line)
			for i, word := range words {
				// A line is known by its first word, unless that is itself a value.
				label := words[0]
				if len(words) == 1 || hasDigit(label) {
					label = ""
				}
				s.facts[fact{path, label + strconv.Itoa(i), word}] = true
			}
		}
	default:
		s.facts[fact{path: path, value: jsonvalue.Show(value)}] = true
	}
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// missing lists the facts of one state that another lacks, apart from the volatile ones.
func (v *view) missing(from, in *state) []fact {
	var list []fact
	for f := range from.facts {
		if !in.facts[f] && !v.volatile[f.place()] {
			list = append(list, f)
		}
	}
	slices.SortFunc(list, func(a, b fact) int { return cmp.Or(cmp.Compare(a.place(), b.place()), cmp.Compare(a.value, b.value)) })
	return list
}

func (v *view) noteVolatile(a, b *state) {
	for _, f := range slices.Concat(v.missing(a, b), v.missing(b, a)) {
		v.volatile[f.place()] = true
	}
}
