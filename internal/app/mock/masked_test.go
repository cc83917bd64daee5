package mock

import "testing"

func TestOnlyASecretFitsAMask(t *testing.T) {
	for _, c := range []struct {
		path, recorded, got string
		want                bool
	}{
		{"arguments.password", "***", "any old words", true},
		{"answer.content.value", "***", "word", true},
		{"arguments.value", "***", "1234", true},
		{"arguments.url", "db://ann:***@host", "db://ann:postgres@host", true},
		{"arguments.header", "Bearer ***", "Bearer test", true},
		{"arguments.command", "use *** and ***.", "use xq7Kp2mZ and ***.", true},
		{"arguments.text", "a ***bold*** word", "a ***bold*** word", true},
		{"arguments.text", "a ***bold*** word", "a **bold** word", false},
		{"arguments.text", "***bold***", "not so bold at all", false},
		{"arguments.text", "one\n***\ntwo", "one\nand\ntwo", false},
		{"arguments.text", "***", "eggs", false},
		{"arguments.password", "old", "new", false},
	} {
		if got := fitsMasked(c.path, c.recorded, c.got); got != c.want {
			t.Errorf("%s: recorded %q, got %q: fits is %t", c.path, c.recorded, c.got, got)
		}
	}
}
