package main

import (
	"context"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/runtime"
)

func refreshCommand() *cli.Command {
	return &cli.Command{
		Name:      "refresh",
		Usage:     "bring indexes up to PQS's latest offset",
		ArgsUsage: "[NAME…]",
		Description: describe("Refreshes the named indexes, or all of them, and exits with 1 if any is halted.\n"+
			"It is safe to interrupt: rows and cursor commit together.",
			"cindex refresh", "cindex refresh holdings --follow"),
		Flags: []cli.Flag{
			switchFlag("follow", "stay live until interrupted"),
			countFlag("workers", "run up to `N` windows of a backfill at once", "2"),
			countFlag("window", "commit every `N` transactions", "about half a second of work"),
		},
		Action: stoppable(runRefresh),
	}
}

func runRefresh(ctx context.Context, in *invocation) error {
	options := runtime.RefreshOptions{
		Names:   in.line.Args().Slice(),
		Follow:  in.line.Bool("follow"),
		Workers: in.line.Int("workers"),
		Window:  in.line.Int("window"),
	}
	if term.IsTerminal(int(os.Stderr.Fd())) && !in.config.Log.JSON() {
		bar := report.NewProgress(os.Stderr, options.Names)
		defer bar.Close()
		options.Progress, in.log = bar.Update, in.config.Log.Logger(bar)
	}
	database, err := in.openDatabase(ctx)
	if err != nil {
		return err
	}
	defer database.Close()
	return database.Refresh(ctx, options)
}
