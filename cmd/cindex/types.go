package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
)

func typesCommand() *cli.Command {
	return &cli.Command{
		Name:      "types",
		Usage:     "list the templates, interfaces and choices that PQS knows",
		ArgsUsage: "[TEXT]",
		Description: describe("Prints the full names that `where` compares with .template_fqn and .choice_fqn, each with its number of records.\nWith TEXT, it prints those that hold it.",
			"cindex types holding", "cindex types --templates --package splice-amulet", "cindex types --choices --json"),
		Flags: []cli.Flag{
			switchFlag("templates", "list templates and interfaces"),
			switchFlag("choices", "list choices"),
			&cli.StringFlag{Name: "package", Usage: "list only the package `NAME`"},
			switchFlag("no-counts", "leave out the numbers, for which every record is read"),
			switchFlag("json", "print JSON, with each name's aliases"),
		},
		Action: piped(runTypes),
	}
}

func runTypes(ctx context.Context, in *invocation) error {
	return in.withRecords(ctx, grammar.FromPQS, func(records *runtime.Records) error {
		types, err := records.Types(ctx)
		if err != nil {
			return err
		}
		templates, choices, name, part := in.line.Bool("templates"), in.line.Bool("choices"), in.line.String("package"), strings.ToLower(in.line.Args().First())
		types = slices.DeleteFunc(types, func(t runtime.Type) bool {
			return name != "" && t.Package != name || templates != choices && (t.Kind == "choice") != choices || !strings.Contains(strings.ToLower(t.Name), part)
		})
		if len(types) == 0 {
			in.log.Warn("no name matches; PQS learns names when their package is uploaded")
		} else if !in.line.Bool("no-counts") {
			if err := records.Count(ctx, types); err != nil {
				return err
			}
		}
		if in.line.Bool("json") {
			return report.JSON(os.Stdout, types)
		}
		return printTypes(types)
	})
}

func printTypes(types []runtime.Type) error {
	var list strings.Builder
	for _, t := range types {
		if fmt.Fprintf(&list, "%-9s  %s", t.Kind, t.Name); t.Count != nil {
			fmt.Fprintf(&list, "  %d", *t.Count)
		}
		list.WriteByte('\n')
	}
	_, err := os.Stdout.WriteString(list.String())
	return err
}
