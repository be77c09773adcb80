package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"
)

func validateCommand() *cli.Command {
	return &cli.Command{
		Name:      "validate",
		Usage:     "check filters without writing anything",
		ArgsUsage: "[FILTERS]",
		Description: describe("Reports every problem in a filter file, or a folder of them. It needs no database.",
			"cindex validate filters/", "cindex validate filters/ --strict"),
		Flags:  []cli.Flag{switchFlag("strict", "exit with 1 on a warning too"), typesFlag()},
		Action: action(runValidate),
	}
}

func runValidate(in *invocation) error {
	plan, err := in.compile()
	if err != nil {
		return err
	}
	// Finding no filter is a warning too.
	if in.line.Bool("strict") && (len(plan.Warnings) > 0 || len(plan.Indexes) == 0) {
		return errors.New("there are warnings, and --strict allows none")
	}
	for _, filter := range plan.Explanations {
		fmt.Printf("%s: ok\n", filter.Name)
	}
	return nil
}
