package main

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/runtime"
)

func ingestLedgerCommand() *cli.Command {
	return &cli.Command{
		Name:  "ledger",
		Usage: "read a participant's JSON Ledger API",
		Description: describe("Reads the participant that [sources.ledger] names, up to its ledger end. An empty store\n"+
			"starts from the active contracts, and any other continues where it stopped.",
			"cindex ingest ledger --follow"),
		Flags:  []cli.Flag{switchFlag("follow", "keep reading new updates until interrupted")},
		Action: stoppable(runIngestLedger),
	}
}

func runIngestLedger(ctx context.Context, in *invocation) error {
	options, err := in.config.Sources.Ledger.Options()
	if err != nil {
		return fmt.Errorf("[sources.ledger]: %w", err)
	}
	options.Follow, options.Logger = in.line.Bool("follow"), in.log
	options.ReadPackage = func(payload []byte) (p runtime.Package, err error) {
		p.Name, p.Version, err = compiler.PackageIdentity(payload)
		return p, err
	}
	store, err := in.openStore(ctx)
	if err != nil {
		return err
	}
	defer store.Close()
	result, err := runtime.IngestLedger(ctx, store, options)
	return printIngested("ledger", result, err)
}
