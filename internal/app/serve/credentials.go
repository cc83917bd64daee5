package serve

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

const credentialsFile = "credentials.yaml"

// errCredentials gives no detail, as a mistake may quote the secret beside it.
var errCredentials = errors.New(credentialsFile + " has a mistake, or needs a variable that is not set; only its owner can fix that, and this server's log says more")

// A credential is what the agent may know of an entry of credentials.yaml.
type credential struct {
	ID      string   `json:"id" jsonschema:"The value for mcpCredentialId."`
	Origins []string `json:"origins,omitempty" jsonschema:"The only places to which it is sent."`
	// words are all the words in the entry. The names of the variables that it reads are among them.
	words []string
	// ownerOnly is set if it starts a command or uses the owner's login.
	ownerOnly bool
}

// credentials lists the entries that a suite in the folder can name: as for any
// suite, those beside or above it, and the nearest of each name. It leaves out
// those that are only for the owner.
func (s *service) credentials() ([]credential, error) {
	var all []credential
	for dir, last := string(s.folder), ""; dir != last; dir, last = filepath.Dir(dir), dir {
		entries, err := readEntries(filepath.Join(dir, credentialsFile))
		if err != nil {
			s.warn(err)
			return slices.DeleteFunc(all, isOwnerOnly), errCredentials
		}
		for _, entry := range entries {
			if _, hasNearer := findCredential(all, entry.Key.Text); !hasNearer {
				ownerOnly := entry.Value.Get("command") != nil || entry.Value.Get("login") != nil
				all = append(all, credential{entry.Key.Text, origins(entry.Value.Get("origins")), words(entry.Value), ownerOnly})
			}
		}
	}
	return slices.DeleteFunc(all, isOwnerOnly), nil
}

func isOwnerOnly(c credential) bool { return c.ownerOnly }

func readEntries(path string) ([]yamltree.Entry, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	documents, mistakes := yamltree.Parse(path, data)
	if len(mistakes) > 0 {
		return nil, fmt.Errorf("%s:%d: this is not valid YAML", path, mistakes[0].Pos.Line)
	}
	var entries []yamltree.Entry
	for _, document := range documents {
		entries = append(entries, document.Entries...)
	}
	// With wrong indentation a key may be part of a secret.
	return slices.DeleteFunc(entries, func(e yamltree.Entry) bool { return e.Value.Kind != yamltree.Map }), nil
}

func findCredential(all []credential, id string) (credential, bool) {
	i := slices.IndexFunc(all, func(c credential) bool { return c.ID == id })
	if i < 0 {
		return credential{}, false
	}
	return all[i], true
}

func origins(n *yamltree.Node) []string {
	if n == nil {
		return nil
	}
	var all []string
	for _, item := range slices.Concat([]*yamltree.Node{n}, n.Items) {
		if address, err := httpclient.ParseTarget(item.Text); err == nil {
			all = append(all, httpclient.Origin(address))
		}
	}
	return all
}

var word = lazy.Regexp(`\w+`)

func words(n *yamltree.Node) []string {
	all := word().FindAllString(n.Text, -1)
	for _, entry := range n.Entries {
		all = append(all, words(entry.Value)...)
	}
	for _, item := range n.Items {
		all = append(all, words(item)...)
	}
	return all
}

// environment returns the only variables that a suite gets: the proxy variables, and those
// that the named credentials read. A run cannot leak the others.
func (s *service) environment(ids ...string) ([]string, error) {
	wanted := []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"}
	for _, id := range ids {
		c, err := s.credential(id)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, c.words...)
	}
	return slices.DeleteFunc(slices.Clone(s.Env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.ContainsFunc(wanted, func(other string) bool { return strings.EqualFold(name, other) })
	}), nil
}

func (s *service) credential(id string) (credential, error) {
	all, err := s.credentials()
	switch c, found := findCredential(all, id); {
	case found:
		return c, nil
	case err != nil:
		return c, err
	case len(all) == 0:
		return c, errors.New("there are no credentials; this server's owner can add one to " + credentialsFile)
	}
	ids := make([]string, len(all))
	for i, c := range all {
		ids[i] = c.ID
	}
	// The id is not repeated, in case it is a token.
	return credential{}, fmt.Errorf("%s has no entry of that name that an agent may use; it has %s", credentialsFile, printable.List(ids, "and"))
}
