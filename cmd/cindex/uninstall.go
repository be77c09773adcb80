package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/migrate"
)

func uninstallCommand() *cli.Command {
	return &cli.Command{
		Name:      "uninstall",
		Usage:     "remove all that cindex made in the database",
		ArgsUsage: "[MIGRATIONS]",
		Description: describe("Lists what would go, and which of it cannot be rebuilt. It removes nothing without --yes, and never PQS.\n"+
			"MIGRATIONS is read only for the version table that its tern.conf names.",
			"cindex uninstall", "cindex uninstall --yes"),
		Flags: []cli.Flag{
			switchFlag("yes", "remove it, if all of it can be rebuilt"),
			switchFlag("discard", "with --yes, also destroy what cannot be rebuilt"),
		},
		Action: stoppable(runUninstall),
	}
}

func runUninstall(ctx context.Context, in *invocation) error {
	target, err := in.target()
	if err != nil {
		return err
	}
	var installed bool
	confirm := func(inventory migrate.Inventory) error {
		if installed = len(inventory.Removes) > 0; !installed {
			_, err := fmt.Printf("nothing to remove: cindex is not installed in database %s\n", inventory.Database)
			return err
		}
		switch err := printInventory(inventory); {
		case err != nil:
			return err
		case len(inventory.Losses) > 0 && (!in.line.Bool("yes") || !in.line.Bool("discard")):
			return errors.New("nothing was removed: back up what cannot be rebuilt, and then run `cindex uninstall --yes --discard`")
		case !in.line.Bool("yes"):
			return errors.New("nothing was removed: run `cindex uninstall --yes`")
		}
		return nil
	}
	if !in.line.Bool("yes") {
		inventory, err := target.Survey(ctx)
		if err != nil {
			return err
		}
		return confirm(inventory)
	}
	if err = target.Uninstall(ctx, confirm); err == nil && installed {
		fmt.Println("cindex is uninstalled")
	}
	return err
}

func printInventory(inventory migrate.Inventory) error {
	err := report.List(os.Stdout, "To be removed from database "+inventory.Database+":", inventory.Removes)
	if err == nil && len(inventory.Losses) > 0 {
		err = report.List(os.Stdout, "These go with it, and cannot be rebuilt:", inventory.Losses)
	}
	if err == nil && len(inventory.Keeps) > 0 {
		err = report.List(os.Stdout, "These stay:", inventory.Keeps)
	}
	return err
}
