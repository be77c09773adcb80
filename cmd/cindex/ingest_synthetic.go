package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/runtime"
)

const defaultTransactions = 1000

func ingestSyntheticCommand() *cli.Command {
	return &cli.Command{
		Name:  "synthetic",
		Usage: "write an invented, Splice-like ledger",
		Description: describe("Writes a seeded ledger of Canton Coin activity, or continues the one in the store.",
			"cindex ingest synthetic --transactions 10000 --span 24h", "cindex ingest synthetic --follow --rate 50"),
		Flags: []cli.Flag{
			&cli.Uint64Flag{Name: "seed", Usage: "decide the contents by `N`", Value: 1},
			countFlag("transactions", "write `N` transactions", "1000, or none with --follow"),
			countFlag("records", "write `N` records instead, rounded up to a whole transaction", "none"),
			&cli.Float64Flag{Name: "rate", Usage: "write `N` transactions a second", DefaultText: "at once, or 10 with --follow"},
			switchFlag("follow", "write any given size at once, then go on at --rate until interrupted"),
			switchFlag("exchange", "add the orders and trades of an exchange, for the filters of init --order-book"),
			&cli.DurationFlag{Name: "span", Usage: "spread times over the last `DURATION`, such as 24h", DefaultText: "fixed times in 2026"},
		},
		Before: checkSyntheticFlags,
		Action: stoppable(runIngestSynthetic),
	}
}

func checkSyntheticFlags(c *cli.Context) error {
	switch {
	case c.IsSet("transactions") && c.IsSet("records"):
		return cmdline.Misuse(c, "give --transactions or --records, not both")
	case c.Float64("rate") < 0:
		return cmdline.Misuse(c, "--rate must be 0 or more")
	case c.Duration("span") < 0:
		return cmdline.Misuse(c, "--span must be 0 or more")
	}
	return nil
}

func runIngestSynthetic(ctx context.Context, in *invocation) error {
	options := runtime.SyntheticOptions{
		Seed:         in.line.Uint64("seed"),
		Transactions: in.line.Int("transactions"),
		Records:      in.line.Int("records"),
		Rate:         in.line.Float64("rate"),
		Follow:       in.line.Bool("follow"),
		Span:         in.line.Duration("span"),
		Exchange:     in.line.Bool("exchange"),
	}
	if options.Transactions == 0 && options.Records == 0 && !options.Follow {
		options.Transactions = defaultTransactions
	}
	store, err := in.openStore(ctx)
	if err != nil {
		return err
	}
	defer store.Close()
	result, err := runtime.IngestSynthetic(ctx, store, options)
	return printIngested("synthetic ledger", result, err)
}
