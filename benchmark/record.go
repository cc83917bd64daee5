package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

// converse calls echo on the bare stdio server, through record or not, and gives the
// median time of a call. The peak memory is the recorder's alone, where Linux tells it.
func (b *bench) converse(name string, calls int, recorded bool) contender {
	return contender{name, func() (sample, error) {
		dir, err := os.MkdirTemp(b.dir, "record-")
		if err != nil {
			return sample{}, err
		}
		defer os.RemoveAll(dir)
		command := []string{"peer", "stdio", "0s"}
		if recorded {
			command = slices.Concat([]string{"mcpspec", "record", "--output", "echo.mcp.yaml", "--cassette", "echo.json", "--"}, command)
		}
		cmd := exec.Command(command[0], command[1:]...)
		var stderr bytes.Buffer
		cmd.Dir, cmd.Stderr = dir, &stderr
		stdin, inErr := cmd.StdinPipe()
		stdout, outErr := cmd.StdoutPipe()
		if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
			return sample{}, err
		}
		replies := bufio.NewReader(stdout)
		took := make([]time.Duration, calls)
		for i := 0; i < calls && err == nil; i++ {
			began := time.Now()
			fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"echo","arguments":{"message":"hello %[1]d"}}}`+"\n", i)
			_, err = replies.ReadSlice('\n')
			took[i] = time.Since(began)
		}
		peak := residentPeakMiB(cmd.Process.Pid)
		stdin.Close()
		if err := cmp.Or(cmd.Wait(), err); err != nil || recorded && !bytes.Contains(stderr.Bytes(), []byte("added the test")) {
			return sample{}, fmt.Errorf("the conversation was not saved: %w\n%s", err, &stderr)
		}
		return sample{median(calls, func(i int) float64 { return took[i].Seconds() * 1e6 }), "µs a call", peak}, nil
	}}
}

func residentPeakMiB(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // Without it there is no figure.
	_, line, _ := bytes.Cut(status, []byte("VmHWM:"))
	var kiB float64
	_, _ = fmt.Sscan(string(line), &kiB)
	return kiB / 1024
}
