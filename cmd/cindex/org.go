package main

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/runtime"
)

func orgCommand() *cli.Command {
	return &cli.Command{
		Name:        "org",
		Usage:       "manage the organisations that roles belong to",
		Description: describe("An organisation groups roles. It grants nothing by itself.", "cindex org create acme"),
		Subcommands: []*cli.Command{{
			Name: "create", Usage: "create an organisation", ArgsUsage: "NAME",
			Description: describe("Does nothing if it exists.", "cindex org create acme"),
			Action:      changeNamed("created", (*runtime.Database).CreateOrganisation),
		}, {
			Name: "drop", Usage: "remove an organisation", ArgsUsage: "NAME",
			Description: describe("Its roles must be dropped first.", "cindex org drop acme"),
			Action:      changeNamed("dropped", (*runtime.Database).DropOrganisation),
		}, {
			Name: "list", Usage: "list the organisations",
			Description: describe("Prints one name a line.", "cindex org list --json"),
			Flags:       []cli.Flag{switchFlag("json", "print JSON")},
			Action:      onDatabase(listOrganisations),
		}},
	}
}

func listOrganisations(ctx context.Context, in *invocation, database *runtime.Database) error {
	names, err := database.Organisations(ctx)
	if err != nil {
		return err
	}
	if in.line.Bool("json") {
		return report.JSON(os.Stdout, map[string][]string{"organisations": names})
	}
	for _, name := range names {
		fmt.Println(name)
	}
	return nil
}
