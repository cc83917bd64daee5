//go:build integration

// Package browsertest opens pages in Chromium, which scripts/install-ci-tools installs.
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// A Tab is a page of Chromium. Its methods end the test if the browser fails.
type Tab struct {
	t   *testing.T
	ctx context.Context
}

// NewTab starts a Chromium with an empty profile, which can reach only 127.0.0.1
// and stops with the test.
func NewTab(t *testing.T) Tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("%v; run scripts/install-ci-tools", err)
	}
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path),
		chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	// An action waits without end for an element that never appears.
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return Tab{t, ctx}
}

// Do performs actions in order.
func (b Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

// Check fails the test for each JavaScript expression that is not true.
func (b Tab) Check(expressions ...string) {
	b.t.Helper()
	for _, expression := range expressions {
		if holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](expression)); err != nil || !holds {
			b.t.Errorf("not true: %s (%v)", expression, err)
		}
	}
}

// SetColorScheme makes the browser prefer "light" or "dark".
func (b Tab) SetColorScheme(scheme string) {
	b.t.Helper()
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
		b.t.Fatal(err)
	}
}

// Run performs an action that has a result.
func Run[T any](b Tab, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

// Evaluate returns the value of a JavaScript expression.
func Evaluate[T any](b Tab, expression string) T {
	b.t.Helper()
	return Run(b, chromedp.Evaluate[T](expression))
}
