package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/golden"
	"github.com/mcpspec/mcpspec/internal/layer/contract"
	"github.com/mcpspec/mcpspec/internal/report"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

func (a *app) diffCommand() *cobra.Command {
	var (
		failOn      string
		ignorePaths []string
	)
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Grade the changes between two contract files",
		Long: `Grade each change between two contract files as breaking, compatible or wording.

Exit codes: 0 no change that fails; 1 a change that does; 2 a file could not be read.`,
		Args: cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			if failOn != string(contract.FailOnAny) && failOn != string(contract.FailOnBreaking) {
				return fmt.Errorf("--fail-on: want any or breaking, got %q", failOn)
			}
			changes, err := diffFiles(args[0], args[1], ignorePaths)
			if err != nil {
				return err
			}
			findings := contract.Findings(changes, contract.FailOn(failOn))
			if err := report.Findings(a.stdout, findings, report.Options{Color: a.colors(a.stdout), Verbose: true}); err != nil {
				return outputError{err}
			}
			if err := a.print(countChanges(changes)); err != nil || !finding.HasError(findings) {
				return err
			}
			return exitFailed
		},
	}
	cmd.Flags().StringVar(&failOn, "fail-on", string(contract.FailOnAny), "exit with 1 on `any|breaking` change")
	cmd.Flags().StringArrayVar(&ignorePaths, "ignore-path", nil, "leave out `PATH`, as ignorePaths does")
	return cmd
}

func diffFiles(oldFile, newFile string, ignorePaths []string) ([]contract.Change, error) {
	ignored, err := parseIgnorePaths(ignorePaths)
	if err != nil {
		return nil, err
	}
	before, err := contract.Read(oldFile)
	if err != nil {
		return nil, err
	}
	after, err := contract.Read(newFile)
	if err != nil {
		return nil, err
	}
	return contract.Diff(before, after, ignored), nil
}

func countChanges(changes []contract.Change) string {
	if len(changes) == 0 {
		return "no changes\n"
	}
	grades := map[contract.Grade]int{}
	for _, change := range changes {
		grades[change.Grade]++
	}
	return fmt.Sprintf("\n%s: %d breaking, %d of wording, %d compatible\n", printable.Count(len(changes), "change"),
		grades[contract.Breaking], grades[contract.Wording], grades[contract.Compatible])
}

func parseIgnorePaths(texts []string) ([]golden.IgnorePath, error) {
	var paths []golden.IgnorePath
	for _, text := range texts {
		path, err := golden.ParseIgnorePath(text)
		if err != nil {
			return nil, fmt.Errorf("--ignore-path: %w", err)
		}
		paths = append(paths, path)
	}
	return paths, nil
}
