package main

import (
	"context"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/cmd/internal/config"
	"github.com/cindex-project/cindex/runtime"
)

func ingestScanCommand() *cli.Command {
	return &cli.Command{
		Name:  "scan",
		Usage: "read the network's public history from Scan",
		Description: describe("Stores what the installed filters with from = \"scan\" need, beside PQS. An empty store starts\n"+
			"at genesis, --from a time or at a --snapshot. Any other goes on where it stopped.",
			"cindex ingest scan --follow", "cindex ingest scan --url https://scan.example.com/api/scan --snapshot"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "url", Usage: "read the instances at `URLS`, joined by commas", DefaultText: "urls under [sources.scan]"},
			&cli.StringFlag{Name: "from", Usage: "start at the record `TIME`, such as 2026-08-01T00:00:00Z", DefaultText: "genesis"},
			switchFlag("snapshot", "start with the newest snapshot, or the newest before --from"),
			&cli.StringFlag{Name: "migration", Usage: "look for that time or snapshot in migration `ID`", DefaultText: "the latest"},
			switchFlag("reread", "read from the store's start again, for filters that need more; indexes keep their rows"),
			switchFlag("follow", "keep reading as the history grows"),
		},
		Action: stoppable(runIngestScan),
	}
}

func runIngestScan(ctx context.Context, in *invocation) error {
	options, err := in.scanOptions()
	if err != nil {
		return err
	}
	return in.withDatabase(ctx, func(database *runtime.Database) error {
		result, err := database.IngestScan(ctx, options)
		return printIngested("scan", result, err)
	})
}

func (in *invocation) scanOptions() (options runtime.ScanOptions, err error) {
	c, configured := in.line, in.config.Sources.Scan
	options = runtime.ScanOptions{
		URLs: configured.URLs, CAFile: configured.CAFile, Rate: configured.Rate, PageSize: configured.PageSize,
		Migration: parseOffset(c.String("migration")), Snapshot: c.Bool("snapshot"), Reread: c.Bool("reread"), Follow: c.Bool("follow"),
	}
	if c.IsSet("url") {
		options.URLs = strings.Split(c.String("url"), ",")
		if err := config.CheckHTTP("--url", options.URLs...); err != nil {
			return options, err
		}
	}
	if c.IsSet("from") {
		options.From, err = time.Parse(time.RFC3339Nano, c.String("from"))
	}
	switch starts := c.IsSet("from") || options.Snapshot; {
	case err != nil:
		err = cmdline.Misuse(c, "--from must be a time, such as 2026-08-01T00:00:00Z")
	case c.IsSet("migration") && (options.Migration == nil || !starts):
		err = cmdline.Misuse(c, "--migration must be a number, and goes with --from or --snapshot")
	case options.Reread && starts:
		err = cmdline.Misuse(c, "--reread starts where the store first did: leave out --from and --snapshot")
	}
	return options, err
}
