package main

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/shellwords"
)

// rerunCommand returns a function that writes the command to run one test
// again, with those of this run's flags that bear on its result.
func rerunCommand(flags *pflag.FlagSet, server []string, mask func(string) string) func(string, *engine.TestResult) string {
	var kept []string
	flags.Visit(func(flag *pflag.Flag) {
		switch flag.Name {
		case "var", "env-file", "header", "model":
			for _, value := range flag.Value.(pflag.SliceValue).GetSlice() {
				kept = append(kept, "--"+flag.Name, value)
			}
		case "url", "config", "server", "protocol", "on-blocked", "eval":
			kept = append(kept, "--"+flag.Name, flag.Value.String())
		case "strict", "public-only":
			if flag.Value.String() == "true" {
				kept = append(kept, "--"+flag.Name)
			}
		}
	})
	if len(server) > 0 {
		kept = slices.Concat(kept, []string{"--"}, server)
	}

	return func(file string, test *engine.TestResult) string {
		words := []string{"mcpspec", "run", file}
		if strings.HasPrefix(file, "-") {
			words[2] = "./" + file
		}
		if test.RerunFlags != nil {
			words = append(words, test.RerunFlags...)
		} else if test.Layer != "" {
			words = append(words, "--run", suite.NamePattern(test.Name))
		}
		if test.Profile != "" {
			words = append(words, "--profile", test.Profile)
		}
		for _, word := range kept {
			if name, value, ok := strings.Cut(word, "="); ok {
				word = name + "=" + mask(value)
			}
			words = append(words, mask(word))
		}
		return shellwords.Join(words)
	}
}
