package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/runtime"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// swapPause separates the attempts to catch up with a version that a follower keeps moving.
const swapPause = 100 * time.Millisecond

func rebuildCommand() *cli.Command {
	return &cli.Command{
		Name:      "rebuild",
		Usage:     "fill an index again from PQS, while its old rows keep serving",
		ArgsUsage: "NAME",
		Description: describe("Builds a new version beside the old one and swaps them. Rows that PQS has pruned are carried over.\n"+
			"Exits with 1 if the swap is blocked.",
			"cindex rebuild holdings", "cindex rebuild holdings --no-wait"),
		Flags:  []cli.Flag{switchFlag("no-wait", "only start the new version, and leave it to the next refresh")},
		Action: stoppable(ofIndexes(runRebuild)),
	}
}

func runRebuild(ctx context.Context, in *invocation) error {
	name := in.names[0]
	options := runtime.RefreshOptions{Names: []string{name}}
	in.drawRefresh(&options)
	return in.withDatabase(ctx, func(database *runtime.Database) error {
		if err := database.Rebuild(ctx, name); err != nil {
			return err
		}
		if in.line.Bool("no-wait") {
			fmt.Printf("%s: started a new version; `cindex refresh`, or a running follower, fills it and swaps\n", name)
			return nil
		}
		index, err := refreshUntilSwapped(ctx, database, options)
		if in.bar.Close(); err == nil {
			fmt.Printf("%s: rebuilt; documents: %d\n", name, index.Documents)
		}
		return err
	})
}

func refreshUntilSwapped(ctx context.Context, database *runtime.Database, options runtime.RefreshOptions) (runtime.IndexStatus, error) {
	for {
		failure := database.Refresh(ctx, options)
		index, err := indexStatus(ctx, database, options.Names[0])
		switch {
		case err != nil:
			return index, errors.Join(failure, err)
		case index.Next == nil:
			return index, failure
		case index.Next.State != catalog.Live && index.Next.State != catalog.Backfilling:
			return index, fmt.Errorf("index %s still serves its old version, because the new one is in state %s: %s",
				index.Name, index.Next.State, index.Next.Message)
		case failure != nil:
			return index, failure
		}
		time.Sleep(swapPause)
	}
}

func indexStatus(ctx context.Context, database *runtime.Database, name string) (runtime.IndexStatus, error) {
	status, err := database.Status(ctx)
	if err != nil {
		return runtime.IndexStatus{}, err
	}
	i := slices.IndexFunc(status.Indexes, func(index runtime.IndexStatus) bool { return index.Name == name })
	if i < 0 {
		return runtime.IndexStatus{}, fmt.Errorf("index %s was dropped meanwhile", name)
	}
	return status.Indexes[i], nil
}
