package main

import (
	"context"
	"slices"
	"sync"

	"github.com/urfave/cli/v2"
	"golang.org/x/sync/errgroup"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/runtime"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

func refreshCommand() *cli.Command {
	return &cli.Command{
		Name:      "refresh",
		Usage:     "bring indexes up to PQS's latest offset",
		ArgsUsage: "[NAME…]",
		Description: describe("Refreshes the named indexes, or all of them, and exits with 1 if any has stopped.\n"+
			"It is safe to interrupt: rows and cursor commit together.",
			"cindex refresh", "cindex refresh holdings --follow"),
		Flags: []cli.Flag{
			switchFlag("follow", "stay live until interrupted"),
			countFlag("workers", "run up to `N` windows of a backfill at once", "2"),
			countFlag("duty", "keep a backfill busy for only `PERCENT` of the time, to spare PQS's writer", "100"),
			countFlag("window", "commit every `N` transactions", "about half a second of work"),
			addressFlag("metrics", "with --follow, serve only metrics and health on `ADDR`", ""),
		},
		Action: stoppable(ofIndexes(runRefresh)),
	}
}

func runRefresh(ctx context.Context, in *invocation) error {
	options := runtime.RefreshOptions{
		Names:   in.names,
		Follow:  in.line.Bool("follow"),
		Workers: in.line.Int("workers"),
		Duty:    float64(in.line.Int("duty")) / 100,
		Window:  in.line.Int("window"),
	}
	address := in.line.String("metrics")
	if address != "" && !options.Follow {
		return cmdline.Misuse(in.line, "--metrics needs --follow")
	}
	if options.Duty > 1 {
		return cmdline.Misuse(in.line, "--duty is a percentage, from 1 to 100")
	}
	in.drawRefresh(&options)
	return in.withDatabase(ctx, func(database *runtime.Database) error {
		if address == "" {
			return in.refresh(ctx, database, options)
		}
		listener, err := in.listenForMetrics(address)
		if err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return database.ServeMetrics(ctx, listener) })
		group.Go(func() error { return in.refresh(ctx, database, options) })
		return group.Wait()
	})
}

// refresh keeps retention from the events of configured webhooks. A follower also logs those that are stuck, since no server may be left to.
func (in *invocation) refresh(ctx context.Context, database *runtime.Database, options runtime.RefreshOptions) error {
	subscriptions := in.config.SubscriptionOptions()
	if err := database.AnnounceWebhooks(ctx, subscriptions); err != nil {
		return err
	}
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if options.Follow && subscriptions != nil {
		watching.Go(func() { database.WatchWebhooks(ctx) })
	}
	return database.Refresh(ctx, options)
}

// drawRefresh draws the mean progress of the indexes that are refreshed.
func (in *invocation) drawRefresh(options *runtime.RefreshOptions) {
	if in.bar == nil {
		return
	}
	options.Progress = func(status runtime.Status) {
		progress, indexes := runtime.Progress{Unit: "documents"}, in.chosen(status)
		for _, index := range indexes {
			if index.Next != nil {
				index.Progress, index.Documents = index.Next.Progress, index.Next.Documents
			}
			progress.Share, progress.Count = progress.Share+index.Progress, progress.Count+index.Documents
		}
		if progress.Share /= float64(len(indexes)); len(indexes) > 0 {
			in.bar.Show(progress)
		}
	}
}

// chosen returns the indexes that the arguments name, or all that have a filter.
func (in *invocation) chosen(status runtime.Status) []runtime.IndexStatus {
	return slices.DeleteFunc(status.Indexes, func(index runtime.IndexStatus) bool {
		return index.State == catalog.Removed || len(in.names) > 0 && !slices.Contains(in.names, index.Name)
	})
}
