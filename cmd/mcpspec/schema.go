package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/schemas"
)

func (a *app) schemaCommand() *cobra.Command {
	names := []string{"suite", "report", "contract", "cassette"}
	return &cobra.Command{
		Use:       "schema [suite|report|contract|cassette]",
		Short:     "Print the JSON Schema of suites, or of another of mcpspec's files",
		ValidArgs: names,
		Args:      cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			name := "suite"
			if len(args) > 0 {
				name = args[0]
			}
			if !slices.Contains(names, name) {
				return fmt.Errorf("there is no schema %q; want %s", name, printable.List(names, "or"))
			}
			data, err := schemas.Files.ReadFile(name + ".schema.json")
			if err != nil {
				return err
			}
			return a.print(string(data))
		},
	}
}
