package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/migrate"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

func compileCommand() *cli.Command {
	return &cli.Command{
		Name:      "compile",
		Usage:     "turn filters into a tern migration",
		ArgsUsage: "[FILTERS] [MIGRATIONS]",
		Description: describe("Appends a migration to the folder MIGRATIONS for each filter that changed, and those that upgrade cindex.\n"+
			"It reads subfolders, and removes an index only with --remove.\n"+
			"The folders are ./filters and ./migrations unless given. With FILTERS alone, it prints one complete migration for a first install.",
			"cindex compile", "cindex compile --check", "cindex compile filters/ migrations/ --remove holdings"),
		Flags: []cli.Flag{
			switchFlag("check", "write nothing, and fail if a migration is due"),
			repeatedFlag("remove", "remove the index `NAME`, whose filter is gone"),
			typesFlag(),
		},
		Action: action(runCompile),
	}
}

func runCompile(in *invocation) error {
	plan, err := in.compile()
	if err != nil {
		return err
	}
	folder, remove := cmp.Or(in.line.Args().Get(1), defaultMigrations), repeatedValues(in.line, "remove")
	if in.line.NArg() == 1 && !in.line.Bool("check") && len(remove) == 0 {
		return printMigration(in, plan.Indexes)
	}
	if err := keepsTypes(folder, plan); err != nil {
		return err
	}
	if in.line.Bool("check") {
		return in.explainMissing(checkMigrations(folder, plan.Indexes, remove))
	}
	return in.explainMissing(appendMigration(folder, plan.Indexes, remove))
}

// explainMissing adds the likely causes and their cures to an error about indexes that have no filter.
func (in *invocation) explainMissing(err error) error {
	missing, ok := errors.AsType[*migrate.MissingError](err)
	if !ok {
		return err
	}
	var advice []string
	if !isFolder(in.filtersPath()) {
		advice = append(advice, "Only one file was given: name the folder that holds all the filters.")
	}
	if len(in.config.Subscriptions) == 0 {
		advice = append(advice, "No subscription is configured: if one makes such an index, run this beside cindex.toml, or pass --config.")
	}
	advice = append(advice,
		fmt.Sprintf("If a filter was renamed, give it the line: renamed_from = %q", missing.Names[0]),
		"To stop refreshing and keep the rows, pass --remove "+strings.Join(missing.Names, " --remove "))
	return fmt.Errorf("%w; nothing was written\n  %s", err, strings.Join(advice, "\n  "))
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

func checkMigrations(folder string, indexes []catalog.Compiled, remove []string) error {
	due, err := migrate.Check(folder, indexes, compiler.Recompile, remove...)
	if err != nil {
		return err
	}
	if len(due) > 0 {
		return fmt.Errorf("the migrations are out of date: compile without --check to write %s", summarize(due, "\nand "))
	}
	return printUnchanged(folder)
}

func appendMigration(folder string, indexes []catalog.Compiled, remove []string) error {
	written, err := migrate.Append(folder, indexes, compiler.Recompile, remove...)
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
