package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/runtime"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name:  "status",
		Usage: "show each index's state, offset and size",
		Description: describe("Reports on every installed index, says why any has stopped, and how far PQS may be pruned.",
			"cindex status", "cindex status --json", "cindex status --check"),
		Flags:  []cli.Flag{switchFlag("json", "print JSON"), switchFlag("check", "exit with 1 unless every index is live and current")},
		Action: onDatabase(runStatus),
	}
}

func runStatus(ctx context.Context, in *invocation, database *runtime.Database) (err error) {
	var status runtime.Status
	var problems []string
	if in.line.Bool("check") {
		status, problems, err = database.CheckStatus(ctx)
	} else {
		status, err = database.Status(ctx)
	}
	switch {
	case err != nil:
		return err
	case in.line.Bool("json"):
		err = report.JSON(os.Stdout, status)
	default:
		err = report.Status(os.Stdout, status)
	}
	if err == nil && len(problems) > 0 {
		return errors.New("not everything is live and current:\n  " + strings.Join(problems, "\n  "))
	}
	return err
}
