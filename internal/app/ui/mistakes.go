package ui

import (
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/spec"
)

// A mistake is a spec.Mistake for the page.
type mistake struct {
	// File is the name of the file, which may be one that the suite uses.
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Source  string `json:"source"`
	Caret   int    `json:"caret"`
}

func (u *UI) showMistakes(mistakes spec.Mistakes, secrets *secret.Masker) []mistake {
	shown := []mistake{}
	for _, m := range mistakes {
		name, isInside := u.folder.name(m.File)
		if !isInside {
			m.Source = ""
		}
		m.Source, m.Caret = suite.MaskSource(m.Source, m.Caret, secrets)
		shown = append(shown, mistake{name, m.Line, secrets.Mask(m.Message), m.Source, m.Caret})
	}
	return shown
}
