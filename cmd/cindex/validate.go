package main

import (
	"fmt"

	"github.com/urfave/cli/v2"
)

func validateCommand() *cli.Command {
	return &cli.Command{
		Name:      "validate",
		Usage:     "check filters without writing anything",
		ArgsUsage: "FILTERS",
		Description: describe("Reports every problem in a filter file, or a folder of them. It needs no database.",
			"cindex validate filters/"),
		Flags:  []cli.Flag{typesFlag()},
		Action: action(runValidate),
	}
}

func runValidate(in *invocation) error {
	plan, err := in.compile()
	if err != nil {
		return err
	}
	for _, filter := range plan.Explanations {
		fmt.Printf("%s: ok\n", filter.Name)
	}
	return nil
}
