package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/report"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "show each column's type and engine, and what is read from PQS",
		ArgsUsage: "[FILTERS]",
		Description: describe("Shows which columns run in SQL, and why any other needs gojq. It needs no database.",
			"cindex explain filters/holdings.toml --sql"),
		Flags:  []cli.Flag{switchFlag("json", "print JSON"), switchFlag("sql", "include the generated SQL"), typesFlag()},
		Action: action(runExplain),
	}
}

func runExplain(in *invocation) error {
	plan, err := in.compile()
	if err != nil {
		return err
	}
	if !in.line.Bool("sql") {
		for i := range plan.Explanations {
			plan.Explanations[i].SQL = ""
		}
	}
	if in.line.Bool("json") {
		return report.JSON(os.Stdout, plan.Explanations)
	}
	return report.Explanations(os.Stdout, plan.Explanations)
}
