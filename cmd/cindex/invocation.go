package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/config"
	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/grammar"
)

// invocation is what a command is given: its line, the configuration and the log.
type invocation struct {
	line   *cli.Context
	config config.Config
	log    *slog.Logger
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
		err := run(ctx, in)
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

// compile loads and compiles the filters that the first argument names, and prints their warnings.
func (in *invocation) compile() (*compiler.Plan, error) {
	filters, err := grammar.Load(in.line.Args().First())
	if err != nil {
		return nil, err
	}
	if filters, err = in.refined(filters); err != nil {
		return nil, err
	}
	if filters, err = in.config.WithGenerated(filters); err != nil {
		return nil, err
	}
	if len(filters) == 0 {
		in.notify(slog.LevelWarn, in.line.Args().First()+": warning: no *.toml file is here")
	}
	plan, err := compiler.Compile(filters)
	if err != nil {
		return nil, err
	}
	// One file is only a part of a project, so it need not have the indexes that subscriptions name.
	if info, err := os.Stat(in.line.Args().First()); err == nil && info.IsDir() {
		if err := in.config.CheckIndexes(plan.Indexes); err != nil {
			return nil, err
		}
	}
	in.config.AnnounceWebhooks(plan.Indexes)
	for _, warning := range plan.Warnings {
		in.notify(slog.LevelWarn, warning.String())
	}
	return plan, nil
}

// newBar is nil unless stderr is a terminal. It redirects the log, so it comes before whatever keeps that.
func (in *invocation) newBar(unit string) *report.Bar {
	if !term.IsTerminal(int(os.Stderr.Fd())) || in.config.Log.JSON() {
		return nil
	}
	bar := report.NewBar(os.Stderr, unit)
	in.log = in.config.Log.Logger(bar)
	return bar
}

// notify writes prose to stderr: as it is, unless the log must be JSON.
func (in *invocation) notify(level slog.Level, text string) {
	if in.config.Log.JSON() {
		in.log.Log(in.line.Context, level, text)
	} else if in.log.Enabled(in.line.Context, level) {
		fmt.Fprintln(os.Stderr, text)
	}
}
