package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/runtime"
)

func ingestPQSCommand() *cli.Command {
	return &cli.Command{
		Name:  "pqs",
		Usage: "copy what the indexes need from a PQS that cindex may only read",
		Description: describe("Copies from the PQS or hot standby that [sources.pqs] names into the local store at pqs_url.\n"+
			"Install the filters first: they say which names to copy.",
			"cindex ingest pqs --follow"),
		Flags: []cli.Flag{
			switchFlag("follow", "keep copying until interrupted"),
			switchFlag(string(runtime.AcceptSchema), "read a PQS that is newer than this cindex knows"),
		},
		Action: stoppable(runIngestPQS),
	}
}

func runIngestPQS(ctx context.Context, in *invocation) error {
	options, err := in.config.Sources.PQS.Options()
	if err != nil {
		return err
	}
	options.Follow, options.AcceptSchema, options.Logger = in.line.Bool("follow"), in.line.Bool(string(runtime.AcceptSchema)), in.log
	store, err := in.openStore(ctx)
	if err != nil {
		return err
	}
	defer store.Close()
	result, err := runtime.IngestPQS(ctx, store, options)
	return printIngested("pqs", result, err)
}
