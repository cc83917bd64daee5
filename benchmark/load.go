package main

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/mcpspec/mcpspec/engine"
)

const (
	loadSessions = "50"
	loadDuration = "2s"
	loadRevision = "2025-11-25"
	loadSuite    = `server: %s
tests:
  - name: echo
    protocol: ` + loadRevision + `
    load: {sessions: ` + loadSessions + `, duration: ` + loadDuration + `}
    tool: echo
    arguments: {message: hello}
    result:
      contains: "Echo: hello"
`
	loadCall    = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"arguments":{"message":"hello"},"name":"echo"}}`
	vegetaPosts = "POST %s\nContent-Type: application/json\nAccept: application/json, text/event-stream\n" +
		"Mcp-Protocol-Version: " + loadRevision + "\n@call.json\n"
)

func (b *bench) load(server http.Handler) []contender {
	url := b.serve(server)
	b.write("targets.txt", fmt.Appendf(nil, vegetaPosts, url))
	b.write("call.json", []byte(loadCall))
	return []contender{{"vegeta", b.vegetaRate}, b.loadTest("mcpspec", fmt.Sprintf("{url: %q}", url))}
}

func (b *bench) vegetaRate() (sample, error) {
	s, _, err := b.execute("vegeta", "attack", "-targets", "targets.txt", "-output", "results.bin",
		"-rate", "0", "-workers", loadSessions, "-max-workers", loadSessions, "-duration", loadDuration)
	if err != nil {
		return s, err
	}
	var report struct{ Throughput, Success float64 }
	if _, err := b.decode(&report, "vegeta", "report", "-type", "json", "results.bin"); err != nil {
		return s, err
	}
	if report.Success < 1 {
		return s, fmt.Errorf("only %g of its requests succeeded", report.Success)
	}
	return sample{report.Throughput, "a second", s.peakMiB}, nil
}

// loadTest runs our load test on a server, which is given as YAML.
func (b *bench) loadTest(name, server string) contender {
	suite := name + ".mcp.yaml"
	b.write(suite, fmt.Appendf(nil, loadSuite, server))
	return contender{name, func() (sample, error) { return b.ourRate(suite) }}
}

func (b *bench) ourRate(suite string) (sample, error) {
	var report engine.Report
	s, err := b.decode(&report, "mcpspec", "run", suite, "--report", "json")
	if err != nil {
		return s, err
	}
	return sample{report.Suites[0].Tests[0].Metrics["callsPerSecond"], "a second", s.peakMiB}, nil
}

func (b *bench) decode(into any, command ...string) (sample, error) {
	s, output, err := b.execute(command...)
	if err != nil {
		return s, err
	}
	return s, json.Unmarshal(output, into)
}
