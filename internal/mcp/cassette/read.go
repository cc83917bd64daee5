package cassette

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// ErrOtherKind is wrapped by the error for a file that is no cassette at all,
// as opposed to a damaged one.
var ErrOtherKind = errors.New("is not a cassette")

// Read opens a cassette.
func Read(path string) (*Cassette, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	cassette := &Cassette{}
	byID := map[string]*Conversation{}
	_, err = scan(file, func(entry Entry) {
		conversation := byID[entry.Conversation]
		if conversation == nil {
			conversation = &Conversation{ID: entry.Conversation}
			byID[entry.Conversation] = conversation
			cassette.Conversations = append(cassette.Conversations, conversation)
		}
		conversation.Entries = append(conversation.Entries, entry)
	})
	if err != nil {
		return nil, err
	}
	return cassette, nil
}

// A scanner reads a cassette one entry at a time.
type scanner struct {
	decoder     *json.Decoder
	visit       func(Entry)
	version     any
	hasMessages bool
	count       int
	// mistake waits until the version is known, since a later one may allow it.
	mistake error
}

// scan checks a whole file, and returns the offset just after its document.
func scan(file *os.File, visit func(Entry)) (end int64, err error) {
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	s := &scanner{decoder: json.NewDecoder(text), visit: visit}
	s.decoder.UseNumber()
	err = s.document()
	if err == nil {
		err = checkRest(io.MultiReader(s.decoder.Buffered(), text))
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it ends too soon")
	}
	path := file.Name()
	switch version, _ := jsonvalue.Int(s.version); {
	case !s.hasMessages && err != nil:
		return 0, fmt.Errorf("%s %w: %w", path, ErrOtherKind, err)
	case !s.hasMessages:
		return 0, fmt.Errorf(`%s %w: it lacks "messages"`, path, ErrOtherKind)
	case version > Version:
		return 0, fmt.Errorf("%s has format version %d, and this mcpspec reads version %d; upgrade mcpspec", path, version, Version)
	case err != nil:
		return 0, fmt.Errorf("the cassette %s is damaged after message %d: %w", path, s.count, err)
	case version != Version:
		return 0, fmt.Errorf(`%s %w: it lacks "version": %d`, path, ErrOtherKind, Version)
	case s.mistake != nil:
		return 0, fmt.Errorf("the cassette %s is damaged: %w", path, s.mistake)
	}
	return s.decoder.InputOffset(), nil
}

func (s *scanner) document() error {
	if err := s.open('{', "it is not a JSON object"); err != nil {
		return err
	}
	for s.decoder.More() {
		key, err := s.decoder.Token()
		if err != nil {
			return err
		}
		switch key {
		case "messages":
			err = s.messages()
		case "version":
			err = s.decoder.Decode(&s.version)
		case "$schema":
			err = s.decoder.Decode(new(string))
		default:
			s.mistake = cmp.Or(s.mistake, fmt.Errorf("it has the key %s", jsonvalue.Show(key)))
			err = s.decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	_, err := s.decoder.Token()
	return err
}

func (s *scanner) open(bracket json.Delim, otherwise string) error {
	token, err := s.decoder.Token()
	if err == nil && token != bracket {
		return errors.New(otherwise)
	}
	return err
}

func (s *scanner) messages() error {
	s.hasMessages = true
	if err := s.open('[', `"messages" is not a list`); err != nil {
		return err
	}
	for s.decoder.More() {
		var value any
		if err := s.decoder.Decode(&value); err != nil {
			return err
		}
		s.count++
		entry := Entry{jsonvalue.String(value, "conversation"), Side(jsonvalue.String(value, "from")), jsonvalue.Object(value, "message")}
		if entry.Conversation == "" || entry.From != Client && entry.From != Server || entry.Message == nil {
			s.mistake = cmp.Or(s.mistake, fmt.Errorf(`message %d needs a "conversation", a "from" of client or server, and a "message" object`, s.count))
			continue
		}
		s.visit(entry)
	}
	_, err := s.decoder.Token()
	return err
}

// checkRest allows after the document only what an append that was killed leaves there.
func checkRest(rest io.Reader) error {
	data, err := io.ReadAll(rest)
	if err != nil {
		return err
	}
	const entryStart = `{"conversation":`
	text := strings.TrimSpace(string(data))
	if strings.HasPrefix(entryStart, text) || strings.HasPrefix(text, entryStart) {
		return nil
	}
	return errors.New("other text follows the document")
}
