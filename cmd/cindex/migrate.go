package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/migrate"
)

func migrateCommand() *cli.Command {
	return &cli.Command{
		Name:      "migrate",
		Usage:     "apply migrations, as `tern migrate` does",
		ArgsUsage: "[MIGRATIONS]",
		Description: describe("Applies the migrations that the database lacks. MIGRATIONS is ./migrations unless given.",
			"cindex migrate migrations/"),
		Action: stoppable(runMigrate),
	}
}

func runMigrate(ctx context.Context, in *invocation) error {
	database, err := in.databaseOptions()
	if err != nil {
		return err
	}
	folder := cmp.Or(in.line.Args().First(), "migrations")
	applied, err := migrate.Apply(ctx, folder, migrate.ApplyOptions{Connect: database.Connect, Logger: in.log})
	for _, file := range applied {
		fmt.Println("applied", file)
	}
	if err == nil && len(applied) == 0 {
		fmt.Println("nothing to apply: the database is up to date")
	}
	return err
}
