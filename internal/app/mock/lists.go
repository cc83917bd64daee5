package mock

import (
	"maps"
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
)

var lists = []session.List{session.Tools, session.Prompts, session.Resources, session.ResourceTemplates}

// listOf returns the list that a method asks for, if it asks for one.
func listOf(method string) (session.List, bool) {
	if i := slices.IndexFunc(lists, func(list session.List) bool { return list.Method == method }); i >= 0 {
		return lists[i], true
	}
	return session.List{}, false
}

// useOf returns the method that uses an item of a list, and the key that names the item.
func useOf(list session.List) (method, key string) {
	switch list {
	case session.Tools:
		return "tools/call", "name"
	case session.Prompts:
		return "prompts/get", "name"
	case session.Resources:
		return "resources/read", "uri"
	default:
		return "", ""
	}
}

// outdatedBy counts the answers so far for each page of the lists that a turn says have changed.
func (all recordings) outdatedBy(c *call, t *turn) map[*recording]int {
	counts := map[*recording]int{}
	for _, sent := range slices.Concat(t.before, t.after) {
		for _, list := range lists {
			if list.Capability != changedList(sent.method) || all[list.Method] == nil {
				continue
			}
			for _, page := range all[list.Method].all {
				if last := page.tracks[len(page.tracks)-1]; last.conversation == c.conversation {
					counts[page] = len(last.turns)
				}
			}
		}
	}
	return counts
}

// addMissingPages lets a client read a list to its end, although the recorded
// host did not. A page that it never fetched is the last one, and has the items
// that were used and are on no recorded page.
func (all recordings) addMissingPages(list session.List, calls []*call) {
	addPage := func(params map[string]any, items []any) {
		if all[list.Method].find(params) == nil {
			all.add(&call{method: list.Method, params: params, turns: []*turn{succeeded(map[string]any{list.Key: items})}})
		}
	}
	_, key := useOf(list)
	listed := map[string]bool{}
	var cursors []string
	for _, c := range calls {
		if c.method != list.Method {
			continue
		}
		for _, item := range jsonvalue.Array(c.last().result, list.Key) {
			listed[jsonvalue.String(item, key)] = true
		}
		if cursor, ok := c.last().result["nextCursor"].(string); ok {
			cursors = append(cursors, cursor)
		}
	}
	used := usedItems(list, calls)
	addPage(map[string]any{}, used)
	unlisted := slices.DeleteFunc(slices.Clone(used), func(item any) bool { return listed[jsonvalue.String(item, key)] })
	for _, cursor := range cursors {
		addPage(map[string]any{"cursor": cursor}, unlisted)
	}
}

// usedItems describes the items of a list that were used with no error.
func usedItems(list session.List, calls []*call) []any {
	method, key := useOf(list)
	var names []string
	uses := map[string][]*call{}
	for _, c := range calls {
		if c.method != method || c.last().isError() {
			continue
		}
		name := jsonvalue.String(c.params, key)
		if uses[name] == nil {
			names = append(names, name)
		}
		uses[name] = append(uses[name], c)
	}
	items := make([]any, len(names))
	for i, name := range names {
		item := map[string]any{key: name}
		if list == session.Prompts {
			item["arguments"] = promptArguments(uses[name])
		}
		items[i] = complete(list, item)
	}
	return items
}

// promptArguments are those that a prompt was given. One that it always had is required.
func promptArguments(uses []*call) []any {
	counts := map[string]int{}
	for _, c := range uses {
		for name := range jsonvalue.Object(c.params, "arguments") {
			counts[name]++
		}
	}
	arguments := []any{}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		arguments = append(arguments, map[string]any{"name": name, "required": counts[name] == len(uses)})
	}
	return arguments
}
