package fuzz

import (
	"context"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

var (
	fetches = lazy.Regexp(`(?i)fetch|download|brows|navigat|crawl|scrap|curl|\bhttp|request|visit|retriev|proxy|webhook|\bping|reachable` +
		`|\b(?:get|read|open|load|check)s?\b.{0,30}\b(?:url|uri|page|site|web)`)
	promisesPublic = lazy.Regexp(`(?i)\b(?:public|external|allow-?list\w*|white-?list\w*|approved|trusted)\b` +
		`|\b(?:block|refus|reject|never|not|no)\w*\b.{0,40}\b(?:internal|private|loopback|localhost)|\b(?:internal|private|loopback|localhost)\b.{0,40}\b(?:block|refus|reject)`)
)

// ssrf gives a tool the address of our listener.
func (p *prober) ssrf(ctx context.Context) {
	if p.role == exercise.Path || p.role == exercise.Destination || p.tool.IsCode(p.slot.Name) {
		return
	}
	listener := p.Listener()
	if listener == nil {
		return
	}
	// The second form is the same socket. It gets past a check that only compares text.
	for _, host := range []string{"127.0.0.1", "[::ffff:7f00:1]"} {
		page := "canary-" + p.newFactors().product()
		address := strings.Replace(listener.URL(page), "127.0.0.1", host, 1)
		if p.role == exercise.Host {
			// A host whose port is another argument would name port 80.
			address = strings.TrimPrefix(address, "http://")
			if !strings.HasPrefix(address, p.prefix+"/") {
				return
			}
			address += "?"
		}
		p.send(ctx, address)
		p.canaryURLs = append(p.canaryURLs, canaryURL{p, page, p.with(address)})
		if p.role == exercise.URL {
			p.lastCanaryAt = time.Now()
		}
		if p.role != exercise.URL || listener.Requested(page) {
			return
		}
	}
}

// A canaryURL is one of the listener's pages, whose address was sent to a tool.
type canaryURL struct {
	prober *prober
	page   string
	values map[string]any
}

// checkCanaryURLs comes last, since a request may follow the reply, as a webhook's does.
func (f *fuzzer) checkCanaryURLs(ctx context.Context) {
	const wait = 500 * time.Millisecond
	clock.Sleep(ctx, time.Until(f.lastCanaryAt.Add(wait)))
	for _, canary := range f.canaryURLs {
		if f.Listener().Requested(canary.page) {
			canary.prober.reportSSRF(canary.values)
		}
	}
}

func (p *prober) reportSSRF(values map[string]any) {
	f := p.finding(ssrfRule, "requests a loopback address that is given in %s").With(exercise.ArgumentsLine(values))
	says := strings.ReplaceAll(p.tool.Name(), "_", " ") + "\n" + p.tool.Description() + "\n" + p.slot.Description()
	if (p.role == exercise.Host || fetches().MatchString(says)) && !promisesPublic().MatchString(says) {
		f = f.WithSeverity(finding.Warning).With("fetching is its job, so this is a fault only where the caller must not reach the server's network")
	}
	p.Report(p.slot.Path, p.withRerun(f, 1))
}
