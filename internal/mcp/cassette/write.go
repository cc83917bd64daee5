package cassette

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/sys/atomicfile"
)

// An append writes its entries and a new closer after the end of the file, and
// only then turns the old closer into a separator, which is as long. So a full
// disk or a kill at any moment leaves the old document whole.
const (
	opener    = `{"version": 1, "messages": [`
	closer    = "\n]}\n"
	separator = ",\n  "
	// firstSeparator has no comma, as nothing stands before it.
	firstSeparator = "\n\n  "
)

// A Writer adds to a cassette. Several, in any processes, may share a file,
// but one is not for concurrent use.
type Writer struct {
	path string
	// last is the file as this writer left it, and end the offset of its closer then.
	last os.FileInfo
	end  int64
	// start is where the closer was when the writer was opened.
	start int64
}

// Open creates a cassette, or checks the one that is there. It changes no file that it refuses.
func Open(path string) (*Writer, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	w := &Writer{path: path}
	err := w.Append()
	w.start = w.end
	return w, err
}

// Append adds all of the entries, or none.
func (w *Writer) Append(entries ...Entry) error {
	data, err := encode(entries)
	if err != nil {
		return err
	}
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
	if len(entries) == 0 {
		return nil
	}
	join, err := separatorAt(file, w.end)
	if err != nil {
		return err
	}
	size := w.end + int64(len(closer))
	if _, err := file.WriteAt(append(data, closer...), size); err != nil {
		_ = file.Truncate(size) // Readers pass over what this would remove.
		return err
	}
	if _, err := file.WriteAt([]byte(join), w.end); err != nil {
		return err
	}
	w.end = size + int64(len(data))
	return file.Close()
}

func encode(entries []Entry) (data []byte, err error) {
	for i, entry := range entries {
		if i > 0 {
			data = append(data, separator...)
		}
		data, _ = jsonvalue.Append(append(data, `{"conversation":`...), entry.Conversation) // A string always encodes.
		data = append(data, `,"from":"`+entry.From+`","message":`...)
		if data, err = jsonvalue.Append(data, entry.Message); err != nil {
			return nil, err
		}
		data = append(data, '}')
	}
	return data, nil
}

func separatorAt(file *os.File, end int64) (string, error) {
	before := make([]byte, 1)
	if _, err := file.ReadAt(before, end-1); err != nil || before[0] == '[' {
		return firstSeparator, err
	}
	return separator, nil
}

// openAtEnd opens the file so that it ends with a closer at w.end. It is opened
// anew each time, since it may have been deleted or replaced.
func (w *Writer) openAtEnd() (*os.File, error) {
	file, err := os.OpenFile(w.path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	err = w.findEnd(file)
	if err == nil {
		return file, nil
	}
	_ = file.Close()
	if !errors.Is(err, errOtherLayout) {
		return nil, err
	}
	if err := w.restoreLayout(); err != nil {
		return nil, err
	}
	return w.openAtEnd()
}

// errOtherLayout is an empty file, or a cassette that an editor or a formatter has laid out anew.
var errOtherLayout = errors.New("the cassette does not end with a closer")

func (w *Writer) findEnd(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return errOtherLayout
	}
	end := int64(-1)
	if w.last != nil && os.SameFile(w.last, info) {
		end = nextCloser(file, w.end, info.Size())
	}
	if end < 0 {
		after, err := scan(file, func(Entry) {})
		if err != nil {
			return err
		}
		end = after + 1 - int64(len(closer))
		w.start = min(w.start, end)
		if nextCloser(file, end, after+1) != end {
			return errOtherLayout
		}
	}
	w.last, w.end = info, end
	if size := end + int64(len(closer)); info.Size() > size {
		return file.Truncate(size)
	}
	return nil
}

// nextCloser passes over what other writers have added. It returns -1 if there is no closer.
func nextCloser(file *os.File, from, size int64) int64 {
	reader := bufio.NewReaderSize(io.NewSectionReader(file, from, size-from), int(min(size-from, 64<<10)))
	for at := from; ; at++ {
		next, err := reader.Peek(len(closer))
		if err != nil {
			return -1
		}
		if string(next) == closer {
			return at
		}
		_, _ = reader.Discard(1)
	}
}

func (w *Writer) restoreLayout() error {
	file, err := os.Open(w.path)
	if err != nil {
		return err
	}
	var entries []Entry
	info, err := file.Stat()
	if err == nil && info.Size() > 0 {
		_, err = scan(file, func(entry Entry) { entries = append(entries, entry) })
	}
	_ = file.Close()
	if err != nil {
		return err
	}
	data, err := encode(entries)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		data = append([]byte(firstSeparator), data...)
	}
	w.last = nil
	return atomicfile.Write(w.path, []byte(opener+string(data)+closer))
}
