// Package catalog holds what a server declares about itself, as it sent it.
package catalog

import "github.com/mcpspec/mcpspec/internal/json/jsonvalue"

// A Catalog is the whole surface that a host shows to a model.
type Catalog struct {
	// Server is the server's serverInfo, and may be nil.
	Server            map[string]any
	Capabilities      map[string]any
	Instructions      string
	Tools             []Item
	Prompts           []Item
	Resources         []Item
	ResourceTemplates []Item
	// Skills holds the frontmatter of each skill. Only lint fills it in.
	Skills []Item
}

// An Item is one tool, prompt, resource or resource template. Nothing in it is
// repaired, so any field may be absent or of the wrong type.
type Item map[string]any

// Name is the item's name, or empty.
func (i Item) Name() string { return i.Text("name") }

// Description is the item's description, or empty.
func (i Item) Description() string { return i.Text("description") }

// Text is the string at the given keys, or empty.
func (i Item) Text(keys ...string) string { return jsonvalue.String(map[string]any(i), keys...) }

// Object is the object at the given keys, or nil.
func (i Item) Object(keys ...string) map[string]any {
	return jsonvalue.Object(map[string]any(i), keys...)
}

// Hint returns an annotation such as readOnlyHint, and whether it is declared.
func (i Item) Hint(name string) (value, declared bool) {
	value, declared = i.Object("annotations")[name].(bool)
	return value, declared
}

// Items reads a JSON array as items. An element that is no object becomes an
// empty item, so that positions are kept.
func Items(array []any) []Item {
	items := make([]Item, len(array))
	for i, element := range array {
		items[i] = jsonvalue.Object(element)
	}
	return items
}

// Find returns the first item of that name, or nil.
func Find(items []Item, name string) Item {
	for _, item := range items {
		if item.Name() == name {
			return item
		}
	}
	return nil
}

// Names lists the items' names in order.
func Names(items []Item) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.Name()
	}
	return names
}
