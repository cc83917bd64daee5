package contract

import (
	"maps"
	"slices"

	"github.com/mcpspec/mcpspec/internal/golden"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// alignUnions gives two schemas the same union keyword where only one has it,
// so that a string that became "anyOf: string or null" reads as one more branch.
func (s *schemaDiffer) alignUnions(at golden.Path, before, after map[string]any) (was, is map[string]any) {
	from, to := unionKeyword(before), unionKeyword(after)
	if from != "" && to != "" {
		before = s.before.distribute(before, s.after, after)
		after = s.after.distribute(after, s.before, before)
	}
	switch {
	case from == to, has(before, to), has(after, from):
	case from == "":
		before = s.before.asUnion(before, after, to)
	case to == "":
		after = s.after.asUnion(after, before, from)
	default:
		branches := jsonvalue.Array(before, from)
		for i := range branches {
			if s.overlaps(s.before, branches, i) {
				s.add(at.Key(from), ofConstraint(to == "oneOf", to == "anyOf"), "changed to "+to)
				break
			}
		}
		before = without(before, from)
		before[to] = branches
	}
	return before, after
}

// branches grades an allOf, anyOf or oneOf, whatever the order of its branches.
func (s *schemaDiffer) branches(at golden.Path, keyword string, before, after any) {
	was, is := jsonvalue.Array(before), jsonvalue.Array(after)
	switch {
	case keyword == "allOf" && isAbsentOr(before, "array") && isAbsentOr(after, "array"):
	case isAbsent(after) && slices.ContainsFunc(was, func(branch any) bool { return has(s.before.normal(jsonvalue.Object(branch)), "properties") }):
		s.add(at, breaks, "removed, with the "+s.memberNoun+"s of its branches")
		return
	case was == nil || is == nil:
		s.changed(at, ofConstraint(isAbsent(before), isAbsent(after)), before, after)
		return
	}
	kept := make([]bool, len(was))
	for j, i := range s.pairBranches(at, keyword, was, is) {
		first, firstCycle := len(s.edits), len(s.cycles)
		switch {
		case i >= 0:
			kept[i] = true
			s.compare(at.Index(j), was[i], is[j])
		case keyword == "allOf":
			s.compare(at.Index(j), absent{}, is[j])
		case keyword == "anyOf" && s.withinType(was, is[j]):
			s.add(at, harmless, "branch added that allows nothing new: "+jsonvalue.Show(is[j]))
		default:
			s.add(at, widens, "branch added: "+jsonvalue.Show(is[j]))
		}
		if keyword == "oneOf" && (len(s.edits) > first || len(s.cycles) > firstCycle) &&
			(s.overlaps(s.after, is, j) || i >= 0 && s.overlaps(s.before, was, i)) {
			s.ungrade(first)
			s.markNegated(firstCycle)
		}
	}
	for i, branch := range was {
		first := len(s.edits)
		switch {
		case kept[i]:
			continue
		case keyword == "allOf":
			s.compare(at.Index(i), branch, absent{})
		case keyword == "anyOf" && s.covered(at, branch, is):
			s.add(at, harmless, "branch merged into another: "+jsonvalue.Show(branch))
		default:
			s.add(at, narrows, "branch removed: "+jsonvalue.Show(branch))
		}
		if keyword == "oneOf" && s.overlaps(s.before, was, i) {
			s.ungrade(first)
		}
	}
}

// ungrade marks the edits from first on as ungraded. A oneOf refuses a value
// that fits two branches, so where they overlap, widening one can narrow it.
func (s *schemaDiffer) ungrade(first int) {
	for i := first; i < len(s.edits); i++ {
		if e := &s.edits[i]; e.effect != s.breaking && (e.effect == narrows || e.effect == widens || e.effect == extends && s.flow == output) {
			e.effect = ungraded
		}
	}
}

// pairBranches returns, for each new branch, the old one that it was, or -1.
func (s *schemaDiffer) pairBranches(at golden.Path, keyword string, before, after []any) []int {
	origins := slices.Repeat([]int{-1}, len(after))
	unpaired := map[string][]int{}
	for i, branch := range before {
		key := jsonvalue.Fingerprint(branch)
		unpaired[key] = append(unpaired[key], i)
	}
	for j, branch := range after {
		if key := jsonvalue.Fingerprint(branch); len(unpaired[key]) > 0 {
			origins[j], unpaired[key] = unpaired[key][0], unpaired[key][1:]
		}
	}

	type candidate struct{ i, j, edits int }
	var candidates []candidate
	left := slices.Concat(slices.Collect(maps.Values(unpaired))...)
	slices.Sort(left)
	for j := range after {
		for _, i := range left {
			if origins[j] >= 0 || s.exhausted() {
				break
			}
			s.steps++
			if keyword == "allOf" || !disjoint(s.before, before[i], s.after, after[j], true) {
				candidates = append(candidates, candidate{i, j, len(s.dryRun(at, before[i], after[j]))})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.edits - b.edits })
	taken := make([]bool, len(before))
	for _, c := range candidates {
		if origins[c.j] < 0 && !taken[c.i] {
			origins[c.j], taken[c.i] = c.i, true
		}
	}
	return origins
}

// covered reports whether one of the branches takes all that the old one took.
func (s *schemaDiffer) covered(at golden.Path, old any, branches []any) bool {
	loses := func(e edit) bool { return e.effect == narrows || e.effect == breaks || e.effect == ungraded }
	return slices.ContainsFunc(branches, func(branch any) bool {
		return !s.exhausted() && !slices.ContainsFunc(s.dryRun(at, old, branch), loses)
	})
}

// withinType reports whether an old branch already took every value of a new branch's types.
func (s *schemaDiffer) withinType(old []any, added any) bool {
	types := typesOf(s.after.normal(jsonvalue.Object(added)))
	return !s.exhausted() && slices.ContainsFunc(old, func(branch any) bool {
		s.steps++
		form := s.before.normal(jsonvalue.Object(branch))
		return isBareType(form) && allowsAll(declaredTypes(form), types)
	})
}

// overlaps reports whether a value might fit both branch i and another.
func (s *schemaDiffer) overlaps(v *version, branches []any, i int) bool {
	for j, other := range branches {
		s.steps++
		if s.exhausted() || j != i && !v.exclusive(branches[i], other) {
			return true
		}
	}
	return false
}

// disjoint reports whether two schemas plainly share no value: by their types,
// their lists of values or, with byTag, those of a property that they share.
func disjoint(inA *version, schemaA any, inB *version, schemaB any, byTag bool) bool {
	a, b := inA.normal(jsonvalue.Object(schemaA)), inB.normal(jsonvalue.Object(schemaB))
	if x, y := typesOf(a), typesOf(b); x != nil && y != nil && len(commonTypes(x, y)) == 0 {
		return true
	}
	x, limitedA := choicesOf(a)
	y, limitedB := choicesOf(b)
	if limitedA && limitedB {
		return len(missingFrom(x, y)) == len(y)
	}
	return byTag && slices.ContainsFunc(slices.Concat(jsonvalue.Strings(a, "required"), jsonvalue.Strings(b, "required")), func(name string) bool {
		tagA, tagB := jsonvalue.Object(a, "properties", name), jsonvalue.Object(b, "properties", name)
		_, isTag := choicesOf(inA.normal(tagA))
		return isTag && disjoint(inA, tagA, inB, tagB, false)
	})
}

// exclusive is disjoint within one version, where it also counts two objects
// of which one requires a key that the other forbids.
func (v *version) exclusive(schemaA, schemaB any) bool {
	a, b := v.normal(jsonvalue.Object(schemaA)), v.normal(jsonvalue.Object(schemaB))
	forbids := func(closed, other map[string]any) bool {
		unlisted := func(name string) bool { return !has(jsonvalue.Object(closed, "properties"), name) }
		return closed["type"] == "object" && closed["additionalProperties"] == false && !has(closed, "patternProperties") &&
			slices.ContainsFunc(jsonvalue.Strings(other, "required"), unlisted)
	}
	return forbids(a, b) || forbids(b, a) || disjoint(v, schemaA, v, schemaB, true)
}
