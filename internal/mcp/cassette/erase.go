package cassette

import (
	"bufio"
	"bytes"
	"io"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/sys/atomicfile"
)

// Erase takes a text that has proved to be a secret out of the entries that were
// added since Open, looking back at most limit bytes. mask returns a message without it.
func (w *Writer) Erase(text string, limit int64, mask func(map[string]any) map[string]any) error {
	unlock, err := atomicfile.Lock(w.path)
	if err != nil {
		return err
	}
	defer unlock()
	file, err := w.openAtEnd()
	if err != nil {
		return err
	}
	defer file.Close()
	quoted, _ := jsonvalue.Append(nil, text) // A string always encodes.
	at := max(w.start, w.end-limit)
	lines := bufio.NewScanner(io.NewSectionReader(file, at, w.end-at))
	lines.Buffer(nil, int(w.end-at)+1)
	for ; lines.Scan(); at += int64(len(lines.Bytes())) + 1 {
		if !bytes.Contains(lines.Bytes(), quoted[1:len(quoted)-1]) {
			continue
		}
		old := bytes.Trim(lines.Bytes(), " ,")
		value, _ := jsonvalue.Decode(old) // The first line may be the end of an entry.
		message := jsonvalue.Object(value, "message")
		if message == nil {
			continue
		}
		masked, err := encode([]Entry{{jsonvalue.String(value, "conversation"), Side(jsonvalue.String(value, "from")), mask(message)}})
		if err != nil || len(masked) > len(old) {
			continue
		}
		// The entry keeps its length, so that other writers keep their places.
		masked = append(append(masked[:len(masked)-1], bytes.Repeat([]byte(" "), len(old)-len(masked))...), '}')
		if _, err := file.WriteAt(masked, at+int64(bytes.IndexByte(lines.Bytes(), '{'))); err != nil {
			return err
		}
	}
	return lines.Err()
}
