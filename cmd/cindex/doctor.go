package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/runtime"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:      "doctor",
		ArgsUsage: "[MIGRATIONS]",
		Usage:     "check the connection, the rights, PQS, the migrations and the indexes",
		Description: describe("Prints the grants that are missing, and exits with 1 if a check fails. It needs no migration.\n"+
			"MIGRATIONS is the folder to compare the database with: ./migrations, if that is there.",
			"cindex doctor", "cindex doctor --json"),
		Flags:  []cli.Flag{switchFlag("json", "print JSON")},
		Action: stoppable(runDoctor),
	}
}

func runDoctor(ctx context.Context, in *invocation) error {
	options, err := in.databaseOptions()
	if err != nil {
		return err
	}
	pending, err := in.pendingMigrations()
	if err != nil {
		return err
	}
	diagnosis := runtime.Diagnose(ctx, options, pending)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case in.line.Bool("json"):
		err = report.JSON(os.Stdout, diagnosis)
	default:
		err = printDiagnosis(diagnosis)
	}
	if err == nil && !diagnosis.OK() {
		return errors.New("a check failed")
	}
	return err
}

// pendingMigrations is nil if no folder is named, and the usual one is not there.
func (in *invocation) pendingMigrations() (runtime.PendingMigrations, error) {
	target, err := in.target()
	if _, absent := os.Stat(target.Folder); err != nil || absent != nil && in.line.NArg() == 0 {
		return nil, err
	}
	return func(ctx context.Context) (files []string, err error) {
		due, err := target.Due(ctx)
		for _, pending := range due {
			files = append(files, pending.File)
		}
		return files, err
	}, nil
}

func printDiagnosis(diagnosis runtime.Diagnosis) error {
	var rows [][]string
	var grants []string
	for _, check := range diagnosis.Checks {
		rows = append(rows, []string{check.Result, check.Name, check.Message})
		grants = append(grants, check.Grants...)
	}
	if err := report.Table(os.Stdout, rows); err != nil || grants == nil {
		return err
	}
	_, err := fmt.Printf("\nRun these as the owner of the database and of PQS:\n\n%s\n", strings.Join(grants, "\n"))
	return err
}
