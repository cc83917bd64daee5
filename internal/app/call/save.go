package call

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/app/sample"
	"github.com/mcpspec/mcpspec/internal/app/suitefile"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/spec"
)

// serverFacts are what a test needs to know of a server that has been stopped.
type serverFacts struct {
	name       string
	isStdio    bool
	answeredAt time.Time
	// local are the texts that differ on another machine or run.
	local []string
	// answers are those of --client that were asked for, as a test fails on any other.
	answers map[string]any
}

func (c *caller) factsOf(s *step.Session) serverFacts {
	facts := serverFacts{name: jsonvalue.String(s.Identity.Info, "name"), isStdio: c.lease.IsStdio(), answeredAt: time.Now(), answers: map[string]any{}}
	for key, method := range map[string]string{"roots": session.ListRoots, "elicitation": session.Elicit, "sampling": session.Sample} {
		answer, given := c.Client[key], s.AnswersGiven(method)
		if list := jsonvalue.Array(answer); key != "roots" && len(list) > given {
			answer = list[:given]
		}
		if answer != nil && given > 0 {
			facts.answers[key] = answer
		}
	}
	dir, _ := os.Getwd()
	for _, path := range []string{dir, os.TempDir(), c.suite.Env.Get("HOME")} {
		if path = filepath.Clean(path); path != filepath.Dir(path) {
			facts.local = append(facts.local, path+string(filepath.Separator))
		}
	}
	facts.local = append(facts.local, "127.0.0.1:", "localhost:")
	return facts
}

func (c *caller) checkSave() error {
	if c.Save == "" {
		return nil
	}
	isNew, err := suitefile.Check(c.Save)
	if err != nil || !isNew || c.Suite == "" {
		return err
	}
	c.head, err = suitefile.Head(c.Suite, c.Save, c.Target, c.secrets)
	if err != nil {
		return fmt.Errorf("--save: %s cannot be made from %s: %w", c.Save, c.Suite, err)
	}
	return nil
}

// mayWrite reports whether the request is made only once, lest it change something twice.
func (c *caller) mayWrite() bool {
	isReadOnly, _ := c.step.Tool.Hint("readOnlyHint")
	return c.Method == sample.CallTool && !isReadOnly && !c.Repeat
}

// repeat makes a request that changes nothing once more, to see what differs.
func (c *caller) repeat(ctx context.Context) {
	if c.mayWrite() || sample.IsError(c.step.Replies[0]) || len(c.server.answers) > 0 && !c.Repeat {
		return
	}
	// A restart would run the suite's own calls again.
	if own := c.suite.Own; c.server.isStdio && len(own.Setup)+len(own.Cleanup) == 0 {
		c.lease.Restart()
		c.step.IsRestarted = true
	}
	s, err := c.lease.Session(ctx, "")
	// A time in a result may be given only to the second.
	if err == nil && clock.Sleep(ctx, time.Until(c.server.answeredAt.Add(time.Second))) {
		err = c.send(ctx, s)
	}
	if err != nil || sample.IsError(c.step.Replies[len(c.step.Replies)-1]) {
		c.step.Replies = c.step.Replies[:1]
		c.notef("the request failed when it was repeated, so its test may fail too")
	}
}

func (c *caller) save() error {
	file, err := suitefile.New(c.Save, c.Target, c.Read, c.secrets.Mask(c.server.name))
	if err != nil {
		return err
	}
	file.Head = c.head
	keys := c.testKeys(sample.Options{Secrets: c.secrets, Env: c.suite.Env, Now: time.Now(), Local: c.server.local, Refer: file.Secret})
	added, err := file.Add(c.testName(), keys)
	if err != nil {
		return err
	}

	lines := []string{fmt.Sprintf("added the test %q to %s", added.Name, c.Save)}
	if !slices.ContainsFunc(keys, func(line string) bool {
		return line == "assert:" || strings.HasPrefix(line, "result:") || strings.HasPrefix(line, "error:")
	}) {
		lines = append(lines, "All of the result may change, so the test checks only that the request succeeds.")
	}
	if c.mayWrite() && !sample.IsError(c.step.Replies[0]) {
		lines = append(lines, "The tool may write, so it was called once. If a count or a random value is in the test, save with --repeat.")
	}
	if (!added.IsNew || c.head != nil) && !c.isServerOf(file) {
		lines = append(lines, "That suite names its server otherwise, and the test will run against that one.")
	}
	if added.IsNew && !suite.IsFileName(c.Save) {
		lines = append(lines, "A run of its folder will not find it, as its name does not end in .mcp.yaml.")
	}
	if len(added.Variables) > 0 {
		lines = append(lines, "These values were not saved. Set them in the environment, or with --env-file:")
	}
	for _, v := range added.Variables {
		line := "  " + v.Name + "  " + printable.Escape(v.Origin)
		if v.IsSet {
			line += " (set already)"
		}
		lines = append(lines, line)
	}
	c.notef("%s", strings.Join(lines, "\n  "))
	return nil
}

func (c *caller) testName() string {
	name := map[string]string{sample.CallTool: "calls ", sample.ReadResource: "reads ", sample.GetPrompt: "gets "}[c.Method] + c.Name
	if sample.IsError(c.step.Replies[0]) {
		name = c.Name + " returns an error"
	}
	return c.secrets.RedactUnnamed("", cmp.Or(c.TestName, name))
}

func (c *caller) testKeys(samples sample.Options) []string {
	var out yamlwriter.Document
	if c.User != "" {
		out.Add("as: " + yamlwriter.Flow(c.User, template.Escape))
	}
	if c.Protocol != revision.Newest {
		out.Add("protocol: " + string(c.Protocol))
	}
	if c.Timeout > 0 {
		out.Add("timeout: " + c.Timeout.String())
	}
	// The reply came from a new process, which no earlier test had changed.
	if c.server.isStdio {
		out.Add("session: fresh")
	}
	if len(c.server.answers) > 0 {
		sample.AddSecrets(c.secrets, c.server.answers)
		samples.WriteInput(&out, "", "client", c.server.answers)
	}
	if c.Task {
		out.Add("task: true")
	}
	samples.WriteStep(&out, "", c.step)
	return out.Lines()
}

// isServerOf reports whether a suite may name the server that was called, as far as the words show.
func (c *caller) isServerOf(file *suitefile.File) bool {
	suites, _ := spec.Load([]string{file.Path}, spec.Options{Offline: true, Env: file.Server.Environment(c.Target.Env), ConfigDir: c.Target.ConfigDir, CacheDir: c.Target.CacheDir})
	if len(suites) == 0 {
		return true // Its next run will show the mistakes.
	}
	called := wordsOf(c.suite.Profiles[0].Server)
	return slices.ContainsFunc(suite.Of(suites[len(suites)-1]).Profiles, func(profile *suite.Profile) bool {
		return slices.EqualFunc(wordsOf(profile.Server), called, func(a, b string) bool { return a == b || strings.Contains(a, "<<env.") })
	})
}

// wordsOf leaves out folders, as a suite's paths start from its own.
func wordsOf(server *suite.Server) []string {
	var words []string
	for _, word := range slices.Concat(server.Command, server.Args) {
		words = append(words, filepath.Base(word.Node.Text))
	}
	if server.URL != nil {
		words = append(words, server.URL.Node.Text)
	}
	return words
}
