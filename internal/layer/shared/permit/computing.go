package permit

import (
	"slices"

	"github.com/mcpspec/mcpspec/internal/text/prose"
)

const (
	// computingVerbs are the verbs that can mean work on a result, which changes nothing.
	computingVerbs prose.Set = "add create write remove replace merge append prepend insert truncate drop send apply " +
		"change discard submit post start mark"
	// computedObjects are the objects with which those verbs only compute: "Adds two numbers".
	computedObjects prose.Set = "number integer float two sum vector matrix string whitespace character duplicate html markup " +
		"boilerplate output result response chart diagram graph plot visualization preview plan summary report " +
		"estimate hash checksum uuid embedding completion prompt query ping greeting url link qr diff " +
		"regex sql snippet poem haiku day duration progress search"
	// storageWords show that the object is stored after all: "Creates a report in the database".
	storageWords prose.Set = "file disk database table record row account project repository server dashboard sheet " +
		"user customer issue pull merge saved stored permanently email phone branch contact ticket lead"
	// answerWords are names for what a tool is given or returns.
	answerWords prose.Set = "answer result response output input text string listing"
	// collections are answers only when they are being put together: "into one view", not "to the view".
	collections prose.Set = "view list array object json table feed timeline overview summary digest report agenda " +
		"ranking series stream set map picture snapshot dataset"
	// plainData can be merged in memory: "Merges overlapping intervals".
	plainData prose.Set = "interval range array json dictionary sorted overlapping"
)

// onlyComputes reports whether an action with a writing verb changes nothing.
func onlyComputes(action prose.Action) bool {
	if action.Verb == "send" && prose.Set("request").HasAny(action.Object[:min(len(action.Object), 3)]) {
		return true
	}
	if !computingVerbs.Has(action.Verb) {
		return false
	}
	isData := computedObjects.HasAny(action.Object) || action.Verb == "merge" && plainData.HasAny(action.Object)
	return isData && !storageWords.HasAny(action.Object) || targetsAnswer(action)
}

// targetsAnswer reports whether the sentence says that the action is done to the
// tool's answer, as in "Drops empty rows from the result". The data may then
// come from anywhere, as long as nothing after the answer says that it is kept.
func targetsAnswer(action prose.Action) bool {
	const (
		prepositions prose.Set = "into to in onto"
		modifiers    prose.Set = "a an the its one single combined unified merged consolidated flat sorted chronological " +
			"given provided supplied returned final"
		combined prose.Set = "one single combined unified merged consolidated"
	)
	if prose.Set("send submit post start create").Has(action.Verb) {
		return false
	}
	words := prose.Words(action.Text)
	words = words[slices.IndexFunc(words, func(word string) bool { return prose.Stem(word) == action.Verb })+1:]
	for i, word := range words {
		if prose.Set("and then").Has(word) && i+1 < len(words) && prose.IsVerb(words[i+1]) && action.Verb != "merge" {
			// What follows is about another action.
			return false
		}
		// "Creates an issue from the text" names a source, and "Removes it from the text" a target.
		if !prepositions.Has(word) && (word != "from" || action.Effect != prose.Deletes) {
			continue
		}
		noun := i + 1
		for noun < len(words) && modifiers.Has(words[noun]) {
			noun++
		}
		if noun == len(words) {
			continue
		}
		assembled := word == "into" && (combined.HasAny(words[i:noun]) || action.Verb == "merge" && words[i+1] != "the")
		if (answerWords.HasAny(words[noun:noun+1]) || assembled && collections.HasAny(words[noun:min(noun+2, len(words))])) && !isKept(words[noun+1:]) {
			return true
		}
	}
	return false
}

// isKept reports whether the words after a noun place it in storage, as in
// "the output file" and "one report in the database".
func isKept(after []string) bool {
	if len(after) > 0 && (storageWords.HasAny(after[:1]) || prose.Set("field box folder directory queue").HasAny(after[:1])) {
		return true
	}
	place := slices.IndexFunc(after, prose.Set("in on to at").Has)
	return place >= 0 && storageWords.HasAny(after[place:]) || prose.Set("saved stored permanently").HasAny(after)
}
