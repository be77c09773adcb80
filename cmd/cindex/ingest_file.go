package main

import (
	"context"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/runtime"
)

func ingestFileCommand() *cli.Command {
	return &cli.Command{
		Name:      "file",
		Usage:     "load recorded ledgers",
		ArgsUsage: "LEDGER.jsonl…",
		Description: describe("Appends the files in order, and skips transactions that are already stored.",
			"cindex ingest file monday.jsonl tuesday.jsonl"),
		Flags:  []cli.Flag{switchFlag("follow", "keep reading the last file as it grows")},
		Action: stoppable(runIngestFile),
	}
}

func runIngestFile(ctx context.Context, in *invocation) error {
	paths := in.line.Args().Slice()
	// A store only appends, so a mistyped name must be found before any file is loaded.
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return err
		}
	}
	store, err := in.openStore(ctx)
	if err != nil {
		return err
	}
	defer store.Close()
	for i, path := range paths {
		if err := ingestFile(ctx, store, path, in.line.Bool("follow") && i == len(paths)-1); err != nil {
			return err
		}
	}
	return nil
}

func ingestFile(ctx context.Context, store *runtime.Store, path string, follow bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	result, err := store.IngestFile(ctx, file, runtime.IngestOptions{Name: path, Size: info.Size(), Follow: follow})
	return printIngested(path, result, err)
}
