package call

import (
	"testing"

	"github.com/mcpspec/mcpspec/internal/app/sample"
)

func TestText(t *testing.T) {
	for _, c := range []struct{ method, result, want string }{
		{sample.CallTool, `{"content": [{"type": "text", "text": "a\tb\r\n\u001b[2Jc\rd\n"}]}`, "a\tb\n\\x1b[2Jc\\rd\n"},
		{sample.CallTool, `{"content": [{"type": "text", "text": "{\"b\":1,\"a\":2}"}], "structuredContent": {"a": 2, "b": 1}}`, "{\n  \"b\": 1,\n  \"a\": 2\n}\n"},
		{sample.CallTool, `{"content": [{"type": "text", "text": "ok"}], "structuredContent": {}}`, "ok\n[structuredContent]\n{}\n"},
		{sample.CallTool, `{"content": [{"type": "audio", "mimeType": "audio/wav", "data": "YWJjZA=="}, {"type": "resource_link", "uri": "a:\nb", "name": "n"}, 7]}`, "[audio, audio/wav, 4 bytes]\n[link a:\\nb, n]\n7\n"},
		{sample.CallTool, `{"content": [{"type": "resource", "resource": {"uri": "a:b", "text": "t"}}]}`, "[resource a:b]\nt\n"},
		{sample.CallTool, `{"content": []}`, "[no content]\n"},
		{sample.ReadResource, `{"contents": [{"uri": "a:b", "text": "t"}]}`, "t\n"},
		{sample.ReadResource, `{"contents": [{"uri": "a:b", "blob": "YQ=="}]}`, "[resource a:b, 1 byte]\n"},
		{sample.GetPrompt, `{"messages": [{"role": "user", "content": {"type": "text", "text": "t"}}]}`, "[user]\nt\n"},
	} {
		r := Result{Method: c.method, Reply: map[string]any{"result": object(t, c.result)}}
		if got := r.Text(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.result, got, c.want)
		}
	}
}
