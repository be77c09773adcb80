package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/migrate"
)

const (
	defaultMigrations = "migrations"
	upToDate          = "nothing to apply: the database is up to date"
)

func migrateCommand() *cli.Command {
	return &cli.Command{
		Name:      "migrate",
		Usage:     "apply migrations, as `tern migrate` does",
		ArgsUsage: "[MIGRATIONS]",
		Description: describe("Applies the migrations that the database lacks. MIGRATIONS is ./migrations unless given.",
			"cindex migrate migrations/", "cindex migrate --dry-run", "cindex migrate --reconcile"),
		Flags: []cli.Flag{
			switchFlag("dry-run", "list what is due and what it costs, and change nothing"),
			switchFlag("reconcile", "bring a database that applied another branch's migrations to this folder"),
		},
		Action: stoppable(runMigrate),
	}
}

// target is the database, with the folder that the first argument names.
func (in *invocation) target() (migrate.Target, error) {
	database, err := in.databaseOptions()
	folder := cmp.Or(in.line.Args().First(), defaultMigrations)
	return migrate.Target{Folder: folder, Connect: database.Connect, Logger: in.log, Recompile: compiler.Recompile}, err
}

func runMigrate(ctx context.Context, in *invocation) error {
	target, err := in.target()
	if err != nil {
		return err
	}
	dryRun := in.line.Bool("dry-run")
	if in.line.Bool("reconcile") {
		changes, err := target.Reconcile(ctx, dryRun)
		switch {
		case err != nil:
			return err
		case changes != nil && dryRun:
			return report.List(os.Stdout, "would reconcile the database with "+target.Folder, changes)
		case changes != nil:
			return report.List(os.Stdout, "reconciled the database with "+target.Folder, changes)
		}
	}
	if dryRun {
		return printDue(ctx, target)
	}
	applied, err := target.Apply(ctx)
	for _, file := range applied {
		fmt.Println("applied", file)
	}
	if err == nil && len(applied) == 0 {
		fmt.Println(upToDate)
	}
	return err
}

func printDue(ctx context.Context, target migrate.Target) error {
	due, err := target.Due(ctx)
	if err != nil {
		return err
	}
	if len(due) == 0 {
		fmt.Println(upToDate)
	}
	for _, pending := range due {
		if err := report.List(os.Stdout, "would apply "+pending.File, pending.Costs); err != nil {
			return err
		}
	}
	return nil
}
