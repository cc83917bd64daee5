package call

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/mcpspec/mcpspec/internal/app/suitefile"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/spec"
)

// load reads the suite, or makes one around the target, and the test that the call runs as.
func (c *caller) load() error {
	var suites []*spec.Suite
	var err error
	if c.Suite == "" {
		suites, err = spec.Parse("", []byte("tests: [{name: call}]"), c.Target)
	} else {
		suites, err = spec.Load([]string{c.Suite}, c.Target)
	}
	if err != nil {
		return err
	}
	if len(suites) == 0 || suites[0].File() != suites[len(suites)-1].File() {
		return fmt.Errorf("--suite: %s is not one suite's file", c.Suite)
	}
	// The last is also the one that --save adds to.
	c.suite = suite.Of(suites[len(suites)-1])
	if len(c.suite.Profiles) != 1 {
		var names []string
		for _, profile := range c.suite.Profiles {
			names = append(names, profile.Name)
		}
		return fmt.Errorf("%s has several servers; choose one with --profile: %s", c.Suite, printable.List(names, "or"))
	}

	c.secrets = c.suite.Secrets
	server, err := suitefile.NewServer(c.Target, c.Read, "", ".")
	if err != nil {
		return err
	}
	for _, value := range server.Secrets() {
		c.secrets.Add(value)
	}
	c.secrets.AddVariable("arguments", c.Arguments)
	c.secrets.AddVariable("client", c.Client)
	c.secrets.AddVariable("", c.Name)
	for _, pair := range c.Pairs {
		name, value, _ := strings.Cut(pair, "=")
		c.secrets.AddVariable("arguments", map[string]any{name: value})
	}

	c.test = &suite.Test{Settings: c.suite.Own.Defaults}
	c.test.Timeout = cmp.Or(c.Timeout, c.test.Timeout)
	if c.User != "" {
		c.test.As = template.Literal(c.User)
		if users := c.suite.Profiles[0].Users; users[c.User] == nil && c.User != suite.Anonymous {
			return errors.New("--as: " + users.Unknown(c.User))
		}
	}
	return c.loadClient()
}

// loadClient has the loader read --client, so that it means what a test's key does.
func (c *caller) loadClient() error {
	if c.Client == nil {
		return nil
	}
	text := "tests: [{name: call, tool: any, client: " + yamlwriter.Flow(c.Client, template.Escape) + "}]"
	suites, err := spec.Parse("", []byte(text), spec.Options{URL: "http://localhost"})
	if mistakes, ok := errors.AsType[spec.Mistakes](err); ok {
		return errors.New("--client: " + c.secrets.Mask(mistakes[0].Message))
	}
	if err == nil {
		c.test.Client = suite.Of(suites[0]).Own.Tests[0].Client
	}
	return err
}
