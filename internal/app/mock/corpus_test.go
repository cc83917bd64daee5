//go:build integration

package mock

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The corpus has few output schemas, so its input schemas stand in for more.
func TestCorpusSchemasGetAResult(t *testing.T) {
	files, _ := filepath.Glob("../../../../shared/corpus/*.json")
	if len(files) == 0 {
		t.Skip("../shared/corpus is missing")
	}
	count := 0
	for _, file := range files {
		var server struct{ Tools []map[string]json.RawMessage }
		data, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(data, &server)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, tool := range server.Tools {
			for _, key := range []string{"inputSchema", "outputSchema"} {
				if tool[key] == nil {
					continue
				}
				count++
				path := contractOf(t, string(tool[key]))
				for seed := range uint64(3) {
					if got := converse(t, open(t, path, seed), toolCall("a", ""))[0]; !strings.Contains(got, `"structuredContent"`) {
						t.Errorf("the %s of %s in %s: %s", key, tool["name"], filepath.Base(file), got)
					}
				}
			}
		}
	}
	t.Logf("%d schemas", count)
}
