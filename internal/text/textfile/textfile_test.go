package textfile

import (
	"errors"
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for name, c := range map[string]struct{ data, want string }{
		"empty":             {"", ""},
		"UTF-8":             {"é\ufffd\n", "é\ufffd\n"},
		"UTF-8 with a mark": {"\xef\xbb\xbfa", "a"},
		"line ends":         {"a\r\nb\rc\r\r\n", "a\nb\nc\n\n"},
		"UTF-16 LE":         {"\xff\xfea\x00\r\x00\n\x00\x3d\xd8\x00\xde", "a\n😀"},
		"UTF-16 BE":         {"\xfe\xff\x00a\x00\xe9", "aé"},
		"only a mark":       {"\xff\xfe", ""},
	} {
		if got, err := Decode([]byte(c.data)); got != c.want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, c.want)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	for name, c := range map[string]struct {
		data string
		want EncodingError
	}{
		"Windows-1252":          {"a\r\né \x93x\x94", EncodingError{2, 3}},
		"a mark, then Latin-1":  {"\xef\xbb\xbfcaf\xe9", EncodingError{1, 4}},
		"late in a long file":   {strings.Repeat("some text\n", 5000) + "caf\xe9\n", EncodingError{5001, 4}},
		"UTF-16 with no mark":   {"a\x00b\x00", EncodingError{1, 2}},
		"UTF-16 added to UTF-8": {"a=1\nb\x00=\x00", EncodingError{2, 2}},
		"UTF-32":                {"\xff\xfe\x00\x00a\x00\x00\x00", EncodingError{1, 1}},
	} {
		_, err := Decode([]byte(c.data))
		if got, ok := errors.AsType[*EncodingError](err); !ok || *got != c.want {
			t.Errorf("%s: got %#v, want %#v", name, err, c.want)
		}
	}
}

func TestEncodeUndoesDecode(t *testing.T) {
	for before, want := range map[string]string{
		"":                    "a\nnew\nb\n",
		"a\r\nb":              "a\r\nnew\r\nb\r\n",
		"a\r\nb\n":            "a\r\nnew\r\nb\n",
		"\uFEFFa\rb\r":        "\uFEFFa\rnew\rb\r",
		"\xFF\xFEa\x00\n\x00": "\xFF\xFEa\x00\n\x00n\x00e\x00w\x00\n\x00b\x00\n\x00",
	} {
		if got, err := Encode("a\nnew\nb\n", []byte(before)); err != nil || string(got) != want {
			t.Errorf("like %q: got %q, %v; want %q", before, got, err, want)
		}
	}
}
