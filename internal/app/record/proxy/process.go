package proxy

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/sys/process"
)

// drainTime bounds a wait for output that a descendant of an ended server holds open.
const drainTime = time.Second

// pipe copies both streams of a process. The end of either is passed on, and it
// is for the host to stop a server that goes on after that.
func (p *Proxy) pipe(ctx context.Context, stdin io.Reader, stdout io.Writer, watcher Watcher) (int, error) {
	server, err := p.Server.Launch(ctx)
	if err != nil {
		return 0, err
	}
	// A read of stdin cannot be interrupted, so nothing waits for this goroutine.
	go func() {
		defer server.Stdin.Close()
		_ = wire.CopyLines(server.Stdin, stdin, func(messages []*wire.Message) { watcher.Watch(true, messages) })
	}()
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		defer server.Stdout.Close()
		// If the host has gone, the server meets a closed pipe as it would without us.
		_ = wire.CopyLines(stdout, outputOf(server), func(messages []*wire.Message) { watcher.Watch(false, messages) })
		if closer, ok := stdout.(io.Closer); ok {
			_ = closer.Close()
		}
	}()
	select {
	case <-server.Exited():
	case <-ctx.Done():
	}
	server.Terminate()
	select {
	case <-copied:
	case <-ctx.Done():
	}
	return server.ShellCode(), nil
}

// An output is a process's stdout. It ends once the process has exited and it stays silent.
type output struct{ server *process.Process }

func outputOf(server *process.Process) output {
	go func() {
		<-server.Exited()
		_ = server.Stdout.SetReadDeadline(time.Now().Add(drainTime))
	}()
	return output{server}
}

func (o output) Read(into []byte) (int, error) {
	n, err := o.server.Stdout.Read(into)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		// A slow host may have kept us from reading in time.
		_ = o.server.Stdout.SetReadDeadline(time.Now().Add(drainTime))
		return o.server.Stdout.Read(into)
	}
	return n, err
}

// A relayed is the process of one HTTP session.
type relayed struct {
	*wire.Relay
	server  *process.Process
	watcher Watcher
	done    chan struct{}
}

func (p *Proxy) relay(ctx context.Context, peer *wire.Peer) (wire.Service, error) {
	server, err := p.Server.Launch(ctx)
	if err != nil {
		p.Warn(err.Error())
		return nil, errors.New(p.Mask(err.Error()))
	}
	r := &relayed{server: server, watcher: p.Begin(), done: make(chan struct{})}
	r.Relay = wire.NewRelay(peer, server.Stdin, r.watcher.Watch)
	go func() {
		defer close(r.done)
		defer server.Stdout.Close()
		err := r.Run(outputOf(server))
		if err != nil {
			p.Warn("the server's output cannot be read: " + err.Error())
		} else if server.ExitsWithin(drainTime) && server.ExitCode() > 0 {
			p.Warn("the server " + server.Ending())
		}
	}()
	return r, nil
}

func (r *relayed) Close() {
	r.server.Stop()
	<-r.done
	r.watcher.Close()
}
