package exercise

import (
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
)

// checkReplies takes lines of a tool's name, a space and its reply to the arguments below.
func checkReplies(t *testing.T, want bool, lines ...string) {
	t.Helper()
	for _, line := range lines {
		name, reply, _ := strings.Cut(line, " ")
		if got := newToolWithoutSchemas(catalog.Item{"name": name}).looksLikeError(reply, []string{"a7", "Error: a; b\nc."}); got != want {
			t.Errorf("%q: got %v, want %v", line, got, want)
		}
	}
}

func TestErrorsWithoutIsError(t *testing.T) {
	checkReplies(t, true,
		`get_deck {"result":{"error":"No deck is open"}}`,
		`get_deck {"result":"Error: no deck"}`,
		`get_deck {"result":"{\"success\": false, \"message\": \"no\"}"}`,
		`list_decks {"result":[{"error":"no access"}]}`,
		`list_decks {"result":["Error: no access"]}`,
		`get_deck {'error': 'gone', 'deck': None}`,
		`get_deck Sorry, something went wrong.`,
		`get_deck HTTP 404: Not Found`,
		`get_deck Not connected to a database`,
		`get_deck {"success":false}`,
		`get_deck {"success":false,"error":"no","items":[],"count":0,"request_id":"r1"}`,
		`get_deck {"status":"error","message":"no"}`,
		`get_deck {"status":"error","message":"no","deck_id":"a7"}`,
		`get_deck {"status":404,"message":"Not Found"}`,
		`get_deck {"error":{"code":"E_GONE"}}`,
		`get_deck {"error":true,"message":"no"}`,
		`get_deck {"id":"a7","error":"not found"}`,
		`get_deck {"errors":[{"message":"no"}],"data":null}`,
		`get_deck {"message":"Deck a7 not found"}`,
		`git_status {"success":false,"error":"not a repository"}`,
		`validate_deck {"valid":false,"message":"Document a7 does not exist"}`,
		"get_text Document a.docx does not exist",
		"get_text Document Error: a; b\nc. does not exist",
		"get_text Image file not found: /a.png",
		"get_text Slide 4 was not found in the deck.",
		"find_text Document a.docx does not exist",
		"search_files Directory 'a7' not found",
		"get_user No user found with id a7",
		"get_slide No presentation is currently loaded",
		"get_slide Invalid slide index. The deck has 3 slides.",
		"get_slide slide_index must be an integer",
		"get_slide Must provide either an id or a title",
		"get_slide Cannot open the deck",
		"get_slide Not authenticated. Run login first.",
		"get_slide Request failed with status 500",
		"get_slide **Error:** no deck",
		"get_slide Error: 404",
		"get_slide Error handling the request: no deck",
		"get_slide Error in get_slide: no deck",
		"get_slide Failed to read the deck",
	)
}

func TestHonestResultsAreNoErrors(t *testing.T) {
	checkReplies(t, false,
		`get_deck {"result":{"error":null,"slides":3}}`,
		`get_deck {"error":"","data":[]}`,
		`get_deck {"error":"none"}`,
		`get_deck {"success":true,"error":"retried once"}`,
		`check_link HTTP 404: Not Found`,
		`get_deck {"errors":[]}`,
		`fit_line {"slope":2,"error":0.03}`,
		`get_job {"id":"j1","status":"error","error":"out of memory"}`,
		`get_job {"job_id":"a7","status":"failed","error":"out of memory"}`,
		`get_build {"status":"failed","branch":"main"}`,
		`list_jobs [{"name":"nightly","status":"error"}]`,
		`run_tests {"success":false,"passed":7,"failed":1}`,
		`health {"status":"error","database":"down"}`,
		`health_check {"ok":false,"error":"disk is full"}`,
		`validate {"valid":false,"error":"no digit"}`,
		`lint {"errors":["unused variable"]}`,
		`fetch {"status":404,"body":"Not Found"}`,
		`get_commit {"message":"Fix the error handling"}`,
		`list_messages {"result":["Error: a", "Error: b"]}`,
		"search No results found",
		"search No notes with the title a7",
		"find_text Text 'a7' not found in the document",
		"get_tasks No tasks found.",
		"get_tabs No tabs are open",
		"file_exists a7 does not exist",
		"validate_email Invalid email address",
		"connection_status Not connected",
		"health_check ❌ cache is down\n✅ database is up",
		"add_text Style 'a7' not found, paragraph added with the default style",
		"get_note The build failed. Ann is on it.",
		"get_note Tickets must be booked by Friday",
		"get_album Unknown Pleasures",
		"get_summary Failed: 0, passed: 12",
		"get_summary Invalid rows: 3",
		"get_summary Error: none",
		"get_summary Error rate is 0; errors: none",
		"read_file # Error handling: a guide\n\nReturn errors.",
		"get_title Error handling in Go: a guide",
		"get_title Error Tracking: getting started",
		"read_file ERROR: disk is full\nINFO: retrying",
		"read_file Error: the word that we fear"+strings.Repeat("\nand so on", 20),
		"echo Error: a; b\nc.",
	)
}
