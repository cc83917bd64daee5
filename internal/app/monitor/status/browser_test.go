//go:build integration

package status

import (
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/mcpspec/mcpspec/internal/dev/browsertest"
)

func TestBrowser(t *testing.T) {
	server := httptest.NewServer(sample(t))
	t.Cleanup(server.Close)
	tab := browsertest.NewTab(t)
	after := func(action chromedp.Action[chromedp.Void], claims ...string) {
		t.Helper()
		tab.Do(action)
		tab.Check(claims...)
	}

	after(chromedp.Navigate(server.URL),
		`!("INJECTED" in window) && !document.querySelector("script, img")`,
		`document.querySelector(".group h2").textContent == "Orders"`,
		`document.querySelector(".test.down .copy").checkVisibility()`,
		`document.querySelector(".test.down .line polyline").getBoundingClientRect().width > 100`,
		`document.querySelectorAll(".test.down summary i.down").length == 5`,
		`!document.querySelector(".test.degraded .metrics").checkVisibility()`,
		// The policy lets no other style apply.
		`document.body.setAttribute("style", "display: none"), document.body.checkVisibility()`,
	)
	after(chromedp.Click(chromedp.CSS(".test.degraded summary")), `document.querySelector(".test.degraded .metrics").checkVisibility()`)
	for scheme, background := range map[string]string{"light": "rgb(245, 246, 248)", "dark": "rgb(15, 18, 24)"} {
		tab.SetColorScheme(scheme)
		after(chromedp.EmulateViewport(1200, 900), `getComputedStyle(document.body).backgroundColor == "`+background+`"`,
			`document.querySelector(".test.up .spark polyline").getBoundingClientRect().width > 50`)
	}
	after(chromedp.EmulateViewport(375, 700), `document.documentElement.scrollWidth <= 375`)
}
