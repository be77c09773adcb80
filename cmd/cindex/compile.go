package main

import (
	"fmt"
	"log/slog"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/migrate"
	"github.com/cindex-project/cindex/sqlgen"
)

func compileCommand() *cli.Command {
	return &cli.Command{
		Name:      "compile",
		Usage:     "turn filters into a tern migration",
		ArgsUsage: "FILTERS [MIGRATIONS]",
		Description: describe("Appends the next migration to the folder MIGRATIONS if the filters changed.\n"+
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

func printMigration(in *invocation, indexes []sqlgen.Index) error {
	migration, err := migrate.Print(indexes)
	if err != nil {
		return err
	}
	in.notify(slog.LevelInfo, "This migration is for a first install. For later changes, run `cindex compile FILTERS MIGRATIONS`.")
	_, err = fmt.Print(migration)
	return err
}

func checkMigrations(folder string, indexes []sqlgen.Index) error {
	result, err := migrate.Check(folder, indexes)
	if err != nil {
		return err
	}
	if result.File != "" {
		return fmt.Errorf("the migrations are out of date: compile without --check to write %s", summarize(result))
	}
	return printUnchanged(folder)
}

func appendMigration(folder string, indexes []sqlgen.Index) error {
	result, err := migrate.Append(folder, indexes)
	if err != nil {
		return err
	}
	if result.File == "" {
		return printUnchanged(folder)
	}
	_, err = fmt.Println("wrote", summarize(result))
	return err
}

func printUnchanged(folder string) error {
	_, err := fmt.Printf("nothing changed: %s is up to date\n", folder)
	return err
}

func summarize(result migrate.Result) string {
	return strings.Join(append([]string{result.File}, result.Changes...), "\n  ")
}
