package webhook

import (
	"fmt"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/app/monitor/history"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// DownText says that a test has failed, and why.
func DownText(test history.Test) string {
	f := test.LastFailure
	text := fmt.Sprintf("DOWN: %s\n%s: %s", test.ID, f.Rule, f.Message)
	if f.TraceID != "" {
		text += "\nTrace id: " + f.TraceID
	}
	return text
}

// RecoveredText says that a test which was announced as down has passed.
func RecoveredText(test history.Test) string {
	return fmt.Sprintf("RECOVERED: %s is up again after %s", test.ID, test.LastRun.Sub(test.Announced).Round(time.Second))
}

// A payload is what Slack's incoming webhooks take.
type payload struct {
	Text        string `json:"text"`
	Markup      bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

// broadcast matches the mentions that notify a whole channel. Slack needs markup for them,
// but other chats that take its format do not.
var broadcast = lazy.Regexp(`(?i)@(channel|here|all|everyone)\b`)

// maxText is the length that Slack advises. Once escaped, it is still under the 40,000 at which Slack cuts.
const maxText = 4000

func newPayload(text string) payload {
	text = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(printable.Clip(text, maxText))
	return payload{Text: broadcast().ReplaceAllString(text, "@\u200b$1")}
}
