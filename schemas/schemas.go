// Package schemas holds the JSON Schemas of mcpspec's own files.
package schemas

import "embed"

// Files has NAME.schema.json for each of suite, report, contract and cassette.
//
//go:embed *.schema.json
var Files embed.FS
