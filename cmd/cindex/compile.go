package main

import (
	"fmt"
	"log/slog"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/migrate"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

func compileCommand() *cli.Command {
	return &cli.Command{
		Name:      "compile",
		Usage:     "turn filters into a tern migration",
		ArgsUsage: "FILTERS [MIGRATIONS]",
		Description: describe("Appends a migration to the folder MIGRATIONS for each filter that changed, and those that upgrade cindex.\n"+
			"Without a folder, prints one complete migration for a first install.",
			"cindex compile filters/ migrations/", "cindex compile filters/ migrations/ --check"),
		Flags: []cli.Flag{switchFlag("check", "write nothing, and fail if a migration is due"), typesFlag()},
		Before: func(c *cli.Context) error {
			if c.Bool("check") && c.NArg() < 2 {
				return cmdline.Misuse(c, "--check needs the MIGRATIONS folder to compare with")
			}
			return nil
		},
		Action: action(runCompile),
	}
}

func runCompile(in *invocation) error {
	plan, err := in.compile()
	if err == nil && in.line.NArg() > 1 {
		err = keepsTypes(in.line.Args().Get(1), plan)
	}
	switch folder := in.line.Args().Get(1); {
	case err != nil:
		return err
	case in.line.NArg() < 2:
		return printMigration(in, plan.Indexes)
	case in.line.Bool("check"):
		return checkMigrations(folder, plan.Indexes)
	default:
		return appendMigration(folder, plan.Indexes)
	}
}

func printMigration(in *invocation, indexes []catalog.Compiled) error {
	migration, err := migrate.Print(indexes)
	if err != nil {
		return err
	}
	in.notify(slog.LevelInfo, "This migration is for a first install. For later changes, run `cindex compile FILTERS MIGRATIONS`.")
	_, err = fmt.Print(migration)
	return err
}

func checkMigrations(folder string, indexes []catalog.Compiled) error {
	due, err := migrate.Check(folder, indexes, compiler.Recompile)
	if err != nil {
		return err
	}
	if len(due) > 0 {
		return fmt.Errorf("the migrations are out of date: compile without --check to write %s", summarize(due, "\nand "))
	}
	return printUnchanged(folder)
}

func appendMigration(folder string, indexes []catalog.Compiled) error {
	written, err := migrate.Append(folder, indexes, compiler.Recompile)
	if err != nil {
		return err
	}
	if len(written) == 0 {
		return printUnchanged(folder)
	}
	_, err = fmt.Println("wrote", summarize(written, "\nwrote "))
	return err
}

func printUnchanged(folder string) error {
	_, err := fmt.Printf("nothing changed: %s is up to date\n", folder)
	return err
}

func summarize(migrations []migrate.Migration, separator string) string {
	summaries := make([]string, len(migrations))
	for i, migration := range migrations {
		summaries[i] = strings.Join(append([]string{migration.File}, migration.Changes...), "\n  ")
	}
	return strings.Join(summaries, separator)
}
