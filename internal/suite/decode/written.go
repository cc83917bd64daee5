package decode

import (
	"slices"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
)

// publicAuthKeys are the keys under auth whose values are not secret.
var publicAuthKeys = []string{"user", "issuer", "clientId", "scopes", "audience", "login"}

// WrittenSecrets lists the scalars of a document that their keys show to be
// secrets. The document need not be a valid suite.
func WrittenSecrets(document *yamltree.Node) []*yamltree.Node {
	var named []string
	for _, name := range OneOrMore(document.Get("secrets")) {
		named = append(named, name.Text)
	}
	var found []*yamltree.Node
	var collect func(n *yamltree.Node, isSecret bool)
	collect = func(n *yamltree.Node, isSecret bool) {
		if isSecret && (n.Kind == yamltree.String || n.Kind == yamltree.Number) && !HasVariable(n.Text) {
			found = append(found, n)
		}
		for _, item := range n.Items {
			collect(item, isSecret)
		}
		for _, entry := range n.Entries {
			key, value := entry.Key.Text, entry.Value
			if key == "capture" {
				continue // Its values are expressions.
			}
			collect(value, isSecret && !slices.Contains(publicAuthKeys, key) || slices.Contains(named, key) ||
				key == "auth" && value.Kind != yamltree.String ||
				key != "auth" && secret.Is(key, value.Text) && value.Kind != yamltree.List && value.Kind != yamltree.Map)
		}
	}
	collect(document, false)
	return found
}
