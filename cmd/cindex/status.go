package main

import (
	"context"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/runtime"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name:  "status",
		Usage: "show each index's state, offset and size",
		Description: describe("Reports on every installed index, says why any has stopped, and how far PQS may be pruned.",
			"cindex status", "cindex status --json"),
		Flags:  []cli.Flag{switchFlag("json", "print JSON")},
		Action: onDatabase(runStatus),
	}
}

func runStatus(ctx context.Context, in *invocation, database *runtime.Database) error {
	status, err := database.Status(ctx)
	if err != nil {
		return err
	}
	if in.line.Bool("json") {
		return report.JSON(os.Stdout, status)
	}
	return report.Status(os.Stdout, status)
}
