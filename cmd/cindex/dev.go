package main

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/cmd/internal/config"
	"github.com/cindex-project/cindex/cmd/internal/dev"
	"github.com/cindex-project/cindex/runtime"
)

func devCommand() *cli.Command {
	return &cli.Command{
		Name:      "dev",
		Usage:     "serve filters from a private database, and follow each edit",
		ArgsUsage: "[FILTERS]",
		Description: describe("Fills a private PostgreSQL from a ledger file, from the configured PQS, which it only reads, or else with a synthetic ledger.\n"+
			"It writes no migration, and Ctrl-C removes everything that it made.",
			"cindex dev", "cindex dev filters/ --ledger tests/ledger.jsonl"),
		Flags:  []cli.Flag{ledgerFlag(), switchFlag("synthetic", "invent a ledger, although a PQS is configured"), listenFlag(), typesFlag()},
		Action: sandboxed(runDev),
	}
}

func ledgerFlag() cli.Flag {
	return &cli.StringFlag{Name: "ledger", Usage: "load the ledger `FILE`, as `cindex record` writes one", TakesFile: true}
}

func runDev(ctx context.Context, in *invocation) (err error) {
	options := dev.Options{
		Filters: in.filtersPath(), Compile: in.compileQuietly, Config: config.Path(in.line.String), Ledger: in.line.String("ledger"),
		Params: in.config.Params, Out: os.Stdout, Log: in.log,
	}
	if options.Ledger != "" && in.line.Bool("synthetic") {
		return cmdline.Misuse(in.line, "give --ledger or --synthetic, not both")
	}
	if _, err := os.Stat(options.Filters); err != nil {
		return fmt.Errorf("%w: `cindex init` starts a project", err)
	}
	if options.Ledger == "" && !in.line.Bool("synthetic") {
		if options.PQS, err = in.ownPQS(); err != nil {
			return err
		}
	}
	if options.Serve, err = in.serveOptions(); err != nil {
		return err
	}
	options.Serve.ReplicaURL, options.Serve.CertFile, options.Serve.KeyFile = "", "", ""
	listener, err := in.listenLocally()
	if err != nil {
		return err
	}
	defer listener.Close()
	return dev.Run(ctx, listener, options)
}

// ownPQS is nil if the configuration names none.
func (in *invocation) ownPQS() (*runtime.CopyOptions, error) {
	if in.config.Sources.PQS != (config.PQS{}) {
		options, err := in.config.Sources.PQS.Options()
		return &options, err
	}
	if in.config.PQSURL == "" {
		return nil, nil
	}
	url, err := in.config.DatabaseURL()
	return &runtime.CopyOptions{URL: url, Schema: in.config.PQSSchema}, err
}
