// Package demo runs the whole product on a private PostgreSQL: a live synthetic
// ledger, and the example filters through compile, migrate, refresh and serve.
package demo

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cindex-project/cindex/cmd/internal/sandbox"
	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/examples"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/migrate"
	"github.com/cindex-project/cindex/runtime"
)

// The history is long enough to hold the last full hour.
var (
	history = runtime.SyntheticOptions{Seed: 1, Transactions: 900, Span: 3 * time.Hour, Exchange: true}
	live    = runtime.SyntheticOptions{Seed: 1, Follow: true, Rate: 1, Exchange: true}
)

//go:embed transfer_fees.toml
var rejectingFilter []byte

type demo struct {
	listener net.Listener
	out      io.Writer
	log      *slog.Logger
	// folder holds the filters and migrations.
	folder string
	url    string
}

// Run serves the demo on listener, and tells out what to try. When ctx ends it
// removes everything that it made.
func Run(ctx context.Context, listener net.Listener, out io.Writer, log *slog.Logger) (err error) {
	d := demo{listener: listener, out: out, log: log}
	if d.folder, err = os.MkdirTemp("", "cindex-demo-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(d.folder)) }()

	log.Info("starting a private PostgreSQL")
	return sandbox.Run(ctx, func(box *sandbox.Sandbox) error {
		d.url = box.URL
		return d.run(ctx, box.Store)
	})
}

func (d demo) run(ctx context.Context, store *runtime.Store) error {
	d.log.Info("writing a synthetic ledger", "transactions", history.Transactions, "span", history.Span)
	if _, err := runtime.IngestSynthetic(ctx, store, history); err != nil {
		return err
	}
	if err := d.install(ctx); err != nil {
		return fmt.Errorf("installing the example filters: %w", err)
	}
	options := runtime.Options{URL: d.url, Logger: slog.New(withoutExpected{d.log.Handler()})}
	if err := d.ask(ctx, &options.Params, paramsSQL); err != nil {
		return fmt.Errorf("choosing the examples' parameters: %w", err)
	}
	database, err := runtime.Open(ctx, options)
	if err != nil {
		return err
	}
	defer database.Close()
	d.log.Info("refreshing")
	if err := database.Refresh(ctx, runtime.RefreshOptions{}); err != nil {
		return err
	}
	return d.stayLive(ctx, store, database)
}

func (d demo) install(ctx context.Context) error {
	filterFolder, migrations := filepath.Join(d.folder, "filters"), filepath.Join(d.folder, "migrations")
	for _, set := range []examples.Set{examples.Single, examples.Tokens, examples.OrderBook} {
		if err := os.CopyFS(filterFolder, set.Files()); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(filterFolder, "transfer_fees.toml"), rejectingFilter, 0o600); err != nil {
		return err
	}
	filters, err := grammar.Load(filterFolder)
	if err != nil {
		return err
	}
	d.log.Info("compiling and migrating", "filters", len(filters))
	plan, err := compiler.Compile(filters)
	if err != nil {
		return err
	}
	if _, err := migrate.Append(migrations, plan.Indexes, compiler.Recompile); err != nil {
		return err
	}
	_, err = migrate.Apply(ctx, migrations, migrate.ApplyOptions{Connect: runtime.Options{URL: d.url}.Connect, Logger: d.log})
	return err
}

func (d demo) stayLive(ctx context.Context, store *runtime.Store, database *runtime.Database) (err error) {
	serving, stopReceiver, err := d.receive()
	if err != nil {
		return fmt.Errorf("starting the webhook receiver: %w", err)
	}
	defer func() { err = errors.Join(err, stopReceiver()) }()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		_, err := runtime.IngestSynthetic(ctx, store, live)
		return err
	})
	serving.Ready = func() {
		// Any sooner, retention could remove events that the webhook is about to ask for.
		group.Go(func() error { return database.Refresh(ctx, runtime.RefreshOptions{Follow: true}) })
		group.Go(func() error { return d.welcome(ctx) })
	}
	group.Go(func() error { return database.Serve(ctx, d.listener, serving) })
	return group.Wait()
}
