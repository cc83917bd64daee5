package shape

import (
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/mcp/revision"
)

// Task checks a task, whose path in its message is root. With detailed, a modern task
// must also hold the result, error or questions that go with its status.
func Task(r revision.Revision, root string, task any, detailed bool) []Problem {
	fields := []field{
		must("taskId", text), must("status", oneOf("working", "input_required", "completed", "failed", "cancelled")),
		may("statusMessage", text), must("createdAt", timestamp), must("lastUpdatedAt", timestamp),
		must("ttl", orNull(number)).until(november2025), may("pollInterval", number).until(november2025),
		must("ttlMs", orNull(integer)).since(modern), may("pollIntervalMs", integer).since(modern),
	}
	if members, ok := task.(map[string]any); ok && detailed && r.Modern() {
		switch members["status"] {
		case "completed":
			fields = append(fields, must("result", anyObject))
		case "failed":
			fields = append(fields, must("error", object(must("code", integer), must("message", text))))
		case "input_required":
			fields = append(fields, must("inputRequests", inputRequests()))
		}
	}
	return check(r, root, object(fields...), task)
}

func orNull(validate validator) validator {
	return func(c *checker, value any) {
		if value != nil {
			validate(c, value)
		}
	}
}

func timestamp(c *checker, value any) {
	written, _ := value.(string)
	parses := func(layout string) bool {
		_, err := time.Parse(layout, strings.ToUpper(written))
		return err == nil
	}
	switch {
	case parses(time.RFC3339), parses("2006-01-02T15:04:05Z0700"):
	case parses("2006-01-02T15:04:05"):
		c.report(true, "%q has no time zone", written)
	default:
		c.want("an ISO 8601 timestamp", value)
	}
}
