package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/cindex-project/cindex/cmd/internal/config"
	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/runtime"
)

// invocation is what a command is given: its line, the configuration and the log.
type invocation struct {
	line   *cli.Context
	config config.Config
	log    *slog.Logger
	// bar is nil unless stderr is a terminal.
	bar *report.Bar
	// names are the indexes that the arguments stand for.
	names []string
}

// action adapts a command that only reads and writes files. A signal ends it at once.
func action(run func(*invocation) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		params, _ := c.Generic("param").(config.Assignments)
		loaded, err := config.Load(c.String, params)
		if err != nil {
			return err
		}
		in := &invocation{line: c, config: loaded, log: loaded.Log.Logger(os.Stderr)}
		if err = run(in); err != nil && loaded.Log.JSON() {
			in.log.Error(c.Command.HelpName+" failed", "error", err.Error())
			return errLogged
		}
		return err
	}
}

// stoppable adapts a command that winds down when its context ends, as it does on SIGINT or SIGTERM.
func stoppable(run func(context.Context, *invocation) error) cli.ActionFunc {
	return action(func(in *invocation) error {
		ctx, stop := signal.NotifyContext(in.line.Context, os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // A second signal ends the process at once.
		err := run(in.showProgress(ctx), in)
		in.bar.Close()
		if ctx.Err() == nil || !errors.Is(err, context.Canceled) {
			return err
		}
		if in.endless() {
			return nil
		}
		return errors.New("interrupted; whatever was committed is kept")
	})
}

// endless reports whether a signal is the command's normal end.
func (in *invocation) endless() bool {
	return in.line.Bool("follow") || in.line.String("listen") != ""
}

// showProgress draws the progress that is reported under the context, if stderr is a terminal. It redirects the log.
func (in *invocation) showProgress(ctx context.Context) context.Context {
	if !term.IsTerminal(int(os.Stderr.Fd())) || in.config.Log.JSON() {
		return ctx
	}
	in.bar = report.NewBar(os.Stderr)
	in.log = in.config.Log.Logger(in.bar)
	return runtime.Watched(ctx, in.bar.Show)
}

// ofIndexes adapts a command whose arguments are indexes.
func ofIndexes(run func(context.Context, *invocation) error) func(context.Context, *invocation) error {
	return func(ctx context.Context, in *invocation) (err error) {
		if in.names, err = in.indexNames(); err != nil {
			return err
		}
		return run(ctx, in)
	}
}

// notify writes prose to stderr: as it is, unless the log must be JSON.
func (in *invocation) notify(level slog.Level, text string) {
	if in.config.Log.JSON() {
		in.log.Log(in.line.Context, level, text)
	} else if in.log.Enabled(in.line.Context, level) {
		fmt.Fprintln(os.Stderr, text)
	}
}
