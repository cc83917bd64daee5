package wire_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

func TestCopyLinesChangesNothingAndWatchesFirst(t *testing.T) {
	const ping = `{"jsonrpc": "2.0", "method": "ping"}` + "\n"
	text := ping + "\r\n\xff not JSON\r\nContent-Length: 5\r\n" + strings.Repeat("x", 100_000) + "\n[" + ping[:len(ping)-1] + "]\n" + ping + "unfinished"
	for _, src := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text)), iotest.DataErrReader(strings.NewReader(text))} {
		var copied strings.Builder
		pings := 0
		err := wire.CopyLines(&copied, src, func(messages []*wire.Message) {
			if messages[0].Method() != "ping" {
				return
			}
			pings++
			if pings == 1 && copied.Len() >= len(ping) {
				t.Error("a line was passed on before it was watched")
			}
		})
		if err != nil || copied.String() != text || pings != 3 {
			t.Errorf("got %d of %d bytes, %d pings and %v", copied.Len(), len(text), pings, err)
		}
	}
}
