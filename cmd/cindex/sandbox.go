package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/runtime"
)

// sandboxed adapts a command that starts a private PostgreSQL. Neither a second Ctrl-C nor a closed terminal may leave that behind.
func sandboxed(run func(context.Context, *invocation) error) cli.ActionFunc {
	return stoppable(func(ctx context.Context, in *invocation) error {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
		defer stop()
		if err := run(ctx, in); ctx.Err() == nil || !in.endless() {
			return err
		}
		return nil
	})
}

// listenLocally picks a free port if the one that was asked for is taken.
func (in *invocation) listenLocally() (net.Listener, error) {
	listener, err := listen(in.line.String("listen"), runtime.ServeOptions{})
	if errors.Is(err, syscall.EADDRINUSE) {
		return listen("127.0.0.1:0", runtime.ServeOptions{})
	}
	if errors.Is(err, runtime.ErrPublicAddress) {
		return nil, fmt.Errorf("%s serves this machine only: listen on 127.0.0.1", in.line.Command.HelpName)
	}
	return listener, err
}
