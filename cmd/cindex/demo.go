package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/demo"
	"github.com/cindex-project/cindex/runtime"
)

func demoCommand() *cli.Command {
	return &cli.Command{
		Name:  "demo",
		Usage: "try cindex on a synthetic ledger in a private PostgreSQL",
		Description: describe("Runs the example filters over a live synthetic ledger and serves them. It never uses\n"+
			"the configured database, and Ctrl-C removes everything it made. If the port is taken\nit picks another.",
			"cindex demo"),
		Flags:  []cli.Flag{listenFlag()},
		Action: stoppable(runDemo),
	}
}

func runDemo(ctx context.Context, in *invocation) error {
	// Neither a second Ctrl-C nor a closed terminal may leave a database behind.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	listener, err := listen(in.line.String("listen"), runtime.ServeOptions{})
	if errors.Is(err, syscall.EADDRINUSE) {
		listener, err = listen("127.0.0.1:0", runtime.ServeOptions{})
	}
	if errors.Is(err, runtime.ErrPublicAddress) {
		return errors.New("the demo serves this machine only: listen on 127.0.0.1")
	}
	if err != nil {
		return err
	}
	defer listener.Close()
	return demo.Run(ctx, listener, os.Stdout, in.log)
}
