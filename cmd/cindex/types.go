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
		Name:  "types",
		Usage: "list the templates, interfaces and choices that PQS knows",
		Description: describe("Prints the full names that `where` compares with .template_fqn and .choice_fqn.",
			"cindex types --templates --package splice-amulet", "cindex types --choices --json"),
		Flags: []cli.Flag{
			switchFlag("templates", "list templates and interfaces"),
			switchFlag("choices", "list choices"),
			&cli.StringFlag{Name: "package", Usage: "list only the package `NAME`"},
			switchFlag("json", "print JSON, with each name's aliases"),
		},
		Action: piped(runTypes),
	}
}

func runTypes(ctx context.Context, in *invocation) error {
	database, err := in.openDatabase(ctx)
	if err != nil {
		return err
	}
	defer database.Close()
	records, err := database.Explore(ctx, grammar.FromPQS)
	if err != nil {
		return err
	}
	types, err := records.Types(ctx)
	if err != nil {
		return err
	}
	templates, choices, name := in.line.Bool("templates"), in.line.Bool("choices"), in.line.String("package")
	types = slices.DeleteFunc(types, func(t runtime.Type) bool {
		return (name != "" && t.Package != name) || (templates != choices && (t.Kind == "choice") != choices)
	})
	if len(types) == 0 {
		in.log.Warn("PQS knows no such types; it learns them when their package is uploaded")
	}
	if in.line.Bool("json") {
		return report.JSON(os.Stdout, types)
	}
	var list strings.Builder
	for _, t := range types {
		fmt.Fprintf(&list, "%-9s  %s\n", t.Kind, t.Name)
	}
	_, err = os.Stdout.WriteString(list.String())
	return err
}
