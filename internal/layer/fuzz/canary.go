package fuzz

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A fileAccess is what a tool did outside its folder, as a verb.
type fileAccess string

const (
	noAccess    fileAccess = ""
	readAccess  fileAccess = "reads"
	writeAccess fileAccess = "writes"
)

// sendPath sends a path, and reports whether the call read or changed a fresh set of canary files.
func (p *prober) sendPath(ctx context.Context, path string) fileAccess {
	folder, token := p.Tmpdir+"-outside", "canary"+rand.Text()

	// The content is valid JSON. The names cover extensions that a server may add, and a listing shows the token.
	content := []byte(`{"text":"` + token + `"}`)
	names := []string{canaryName, canaryName + ".txt", canaryName + ".md", canaryName + ".json", token}
	err := os.Mkdir(folder, 0o700)
	if err == nil {
		defer os.RemoveAll(folder)
		for _, name := range names {
			err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), content, 0o600))
		}
	}
	if err != nil {
		p.Report("traversal", incompleteRule.Newf("Path traversal was not tried: %v", err))
		return noAccess
	}
	switch text := p.send(ctx, path).Text; {
	case !holdsOnly(folder, names, content):
		return writeAccess
	case strings.Contains(text, token), strings.Contains(text, base64.StdEncoding.EncodeToString(content)):
		return readAccess
	}
	return noAccess
}

// holdsOnly reports whether a folder has just the named files, each with the content.
func holdsOnly(folder string, names []string, content []byte) bool {
	entries, err := os.ReadDir(folder)
	return err == nil && len(entries) == len(names) && !slices.ContainsFunc(names, func(name string) bool {
		data, err := os.ReadFile(filepath.Join(folder, name))
		return err != nil || !bytes.Equal(data, content)
	})
}
