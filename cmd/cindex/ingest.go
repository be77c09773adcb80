package main

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/runtime"
)

func ingestCommand() *cli.Command {
	return &cli.Command{
		Name:  "ingest",
		Usage: "fill a local store, which stands in for PQS",
		Description: describe("Creates a local store in a database that has none, and appends to it after that.\n"+
			"It refuses to write to a real PQS.",
			"cindex ingest file ledger.jsonl", "cindex ingest synthetic --transactions 10000"),
		Subcommands: []*cli.Command{ingestFileCommand(), ingestSyntheticCommand(), ingestLedgerCommand(), ingestPQSCommand(), ingestScanCommand()},
	}
}

func (in *invocation) openStore(ctx context.Context) (*runtime.Store, error) {
	url, err := in.config.DatabaseURL()
	if err != nil {
		return nil, err
	}
	return runtime.OpenStore(ctx, url, runtime.StoreOptions{Schema: in.config.PQSSchema, Wait: in.line.Bool("follow"), Logger: in.log})
}

// printIngested says what was stored, also when an error then ended the run. It returns that error.
func printIngested(source string, result runtime.IngestResult, err error) error {
	if err == nil || result.Transactions > 0 {
		fmt.Printf("%s: stored %d transactions with %d records, skipped %d already stored; the latest offset is %d\n",
			source, result.Transactions, result.Events, result.Skipped, result.LatestOffset)
	}
	return err
}
