package ui

import (
	"context"
	"errors"

	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
)

type editRequest struct {
	selection
	// Value is nil to delete the test.
	Value map[string]any `json:"value"`
}

// An editReply has the new text with its outline, so that a keystroke costs one load.
type editReply struct {
	draft
	Outline outline `json:"outline"`
}

// edit returns a draft in which the selected test has the form's value.
func (u *UI) edit(_ context.Context, request editRequest) (editReply, error) {
	s, err := u.restore(request.draft)
	if err != nil {
		return editReply{}, err
	}
	text, err := u.editedText(s, request)
	if err != nil {
		return editReply{}, errors.New(u.withText(s, s.text, false).secrets.Mask(err.Error()))
	}
	s = u.withText(s, text, false)
	o, err := u.outline(s, request.selection)
	return editReply{draft{s.name, u.placeholders.hide(text, s.secrets), request.Version}, o}, err
}

func (u *UI) editedText(s *source, request editRequest) (string, error) {
	if request.Value == nil {
		return yamlwriter.DeleteTest(s.text, request.Suite, request.Test)
	}
	test, err := u.placeholders.restoreTest(request.Value, s.secrets)
	if err != nil {
		return "", err
	}
	// A new test may come from a call, into which a real password was typed.
	if request.Test < 0 && test["arguments"] != nil {
		test["arguments"] = u.referToSecrets(s.name, test["arguments"])
	}
	return yamlwriter.SetTest(s.text, request.Suite, request.Test, test)
}
