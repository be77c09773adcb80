package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/runtime"
)

func pruneCommand() *cli.Command {
	return &cli.Command{
		Name:      "prune",
		Usage:     "delete the rows that are past their index's retention",
		ArgsUsage: "[NAME…]",
		Description: describe("Does now what refresh does by itself. Live contracts and the totals of rollups stay,\n"+
			"and PQS is not changed.",
			"cindex prune --dry-run", "cindex prune spent_holdings"),
		Flags:  []cli.Flag{switchFlag("dry-run", "count the rows, and delete none")},
		Action: stoppable(ofIndexes(runPrune)),
	}
}

func runPrune(ctx context.Context, in *invocation) error {
	options := runtime.ExpireOptions{Names: in.names, DryRun: in.line.Bool("dry-run")}
	return in.withDatabase(ctx, func(database *runtime.Database) error {
		if !options.DryRun {
			if err := database.AnnounceWebhooks(ctx, in.config.SubscriptionOptions()); err != nil {
				return err
			}
		}
		results, err := database.Expire(ctx, options)
		for _, result := range results {
			fmt.Println(expiredLine(result, options.DryRun))
		}
		if err != nil {
			return err
		}
		for _, name := range options.Names {
			if !slices.ContainsFunc(results, func(result runtime.Expired) bool { return result.Name == name }) {
				fmt.Printf("%s: its filter has no retention\n", name)
			}
		}
		if len(results)+len(options.Names) == 0 {
			fmt.Println("no filter has a retention")
		}
		return nil
	})
}

func expiredLine(result runtime.Expired, dryRun bool) string {
	label := "rows removed"
	if dryRun {
		label = "rows that would be removed"
	}
	line := fmt.Sprintf("%s: %s: %d", result.Name, label, result.Removed)
	if result.Removed > 0 && result.Through != nil {
		line += fmt.Sprintf(", up to offset %d", *result.Through)
	}
	return line
}
