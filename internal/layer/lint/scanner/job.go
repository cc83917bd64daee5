package scanner

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/mcpspec/mcpspec/internal/sys/environ"
	"github.com/mcpspec/mcpspec/internal/sys/process"
)

// maxReport bounds what is read from a scanner.
const maxReport = 256 << 20

// A job is one run of one scanner.
type job struct {
	Target
	path string
	env  environ.Env
	// dir is a scratch folder, in which the scanner runs.
	dir string
	// output is what the scanner said, kept if it gave no report.
	output []string
}

// A report is a scanner's JSON output.
type report interface {
	// isValid reports whether it has the expected format. Other JSON
	// would otherwise read as a clean result.
	isValid() bool
}

// run runs the scanner and decodes its stdout. Scanners use their exit status
// to say that they found something, so only a missing report is a failure.
func (j *job) run(ctx context.Context, into report, args ...string) error {
	p, err := process.Start(process.Command{
		Path: j.path, Args: append([]string{j.path}, args...), Dir: j.dir, Env: j.env.List(), Protocol: true,
	})
	if err != nil {
		return err
	}
	defer p.Terminate()
	p.Stdin.Close()

	read := make(chan []byte, 1)
	go func() {
		// A failed read leaves a report that does not decode.
		stdout, _ := io.ReadAll(io.LimitReader(p.Stdout, maxReport))
		read <- stdout
	}()
	select {
	case <-p.Exited():
	case <-ctx.Done():
		j.output = p.Stderr()
		return fmt.Errorf("stopped before it finished: %w", context.Cause(ctx))
	}
	stdout := <-read
	if json.Unmarshal(stdout, into) == nil && into.isValid() {
		return nil
	}
	j.output = p.Stderr()
	if text := strings.TrimSpace(string(stdout)); text != "" {
		j.output = append(j.output, text)
	}
	return fmt.Errorf("it %s and gave no report that could be read", p.Ending())
}
