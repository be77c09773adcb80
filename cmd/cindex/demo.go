package main

import (
	"context"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/demo"
)

func demoCommand() *cli.Command {
	return &cli.Command{
		Name:  "demo",
		Usage: "try cindex on a synthetic ledger in a private PostgreSQL",
		Description: describe("Runs the example filters over a live synthetic ledger and serves them. It never uses\n"+
			"the configured database, and Ctrl-C removes everything it made. If the port is taken\nit picks another.",
			"cindex demo"),
		Flags:  []cli.Flag{listenFlag()},
		Action: sandboxed(runDemo),
	}
}

func runDemo(ctx context.Context, in *invocation) error {
	listener, err := in.listenLocally()
	if err != nil {
		return err
	}
	defer listener.Close()
	return demo.Run(ctx, listener, os.Stdout, in.log)
}
