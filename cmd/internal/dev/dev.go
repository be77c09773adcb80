// Package dev serves a folder of filters from a private database, and follows each edit.
package dev

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/cindex-project/cindex/cmd/internal/project"
	"github.com/cindex-project/cindex/cmd/internal/sandbox"
	"github.com/cindex-project/cindex/runtime"
)

// synthetic has about 2,000 records, and is the same each time.
var synthetic = runtime.SyntheticOptions{Seed: 1, Records: 2000, Exchange: true}

// Options says what to serve.
type Options struct {
	// Filters is the file or folder to watch, and Compile reads it.
	Filters string
	Compile func() (*project.Project, error)
	// Config is the configuration's file, if there is one.
	Config string
	// Ledger is a file to load, and PQS a database to copy. With neither, the ledger is synthetic.
	Ledger string
	PQS    *runtime.CopyOptions
	Params map[string]string
	Serve  runtime.ServeOptions
	Out    io.Writer
	Log    *slog.Logger
}

// A session is one run.
type session struct {
	Options
	*sandbox.Sandbox
	database *runtime.Database
	board    board
	// current has the filters that were last installed.
	current *project.Project
	// open starts the server, once the first filters are filled or have failed.
	open func()
}

// Run serves on listener until ctx ends, and then removes everything that it made.
func Run(ctx context.Context, listener net.Listener, options Options) error {
	fmt.Fprintln(options.Out, "Starting a private PostgreSQL.")
	return sandbox.Run(ctx, func(box *sandbox.Sandbox) (err error) {
		s := &session{Options: options, Sandbox: box, board: board{out: options.Out}}
		if err := s.fill(ctx); err != nil {
			return err
		}
		if _, err := s.Install(ctx, nil); err != nil {
			return err
		}
		if s.database, err = runtime.Open(ctx, runtime.Options{URL: s.URL, Params: s.Params, Logger: slog.New(withoutNotes{s.Log.Handler()})}); err != nil {
			return err
		}
		defer s.database.Close()
		group, ctx := errgroup.WithContext(ctx)
		uninstalled, installed := context.WithCancel(ctx)
		defer installed()
		s.open = sync.OnceFunc(func() { group.Go(func() error { return s.serve(ctx, uninstalled, listener) }) })
		group.Go(func() error { return s.watch(ctx, installed) })
		if s.PQS != nil {
			group.Go(func() error {
				<-uninstalled.Done()
				return s.copyPQS(ctx, runtime.CopyOptions{Follow: true, Logger: slog.New(withoutNotes{s.Log.Handler()})})
			})
		}
		return group.Wait()
	})
}

func (s *session) fill(ctx context.Context) error {
	switch {
	case s.Ledger != "":
		fmt.Fprintf(s.Out, "Loading %s.\n", s.Ledger)
		return s.Load(ctx, s.Ledger)
	case s.PQS != nil:
		fmt.Fprintln(s.Out, "Copying what the filters read from your PQS, which is only read. --synthetic invents a ledger instead.")
		// No filter is installed yet, so this only gives the store PQS's form.
		return s.copyPQS(ctx, runtime.CopyOptions{Logger: slog.New(slog.DiscardHandler)})
	}
	fmt.Fprintln(s.Out, "Writing a synthetic ledger. --ledger FILE loads a recording instead.")
	_, err := runtime.IngestSynthetic(ctx, s.Store, synthetic)
	return err
}

func (s *session) copyPQS(ctx context.Context, options runtime.CopyOptions) error {
	options.URL, options.Schema = s.PQS.URL, s.PQS.Schema
	_, err := runtime.IngestPQS(ctx, s.Store, options)
	return err
}

// serve has no subscription until uninstalled ends, since those need their indexes. Then it starts again with them.
func (s *session) serve(ctx, uninstalled context.Context, listener net.Listener) (err error) {
	options, address := s.Serve, listener.Addr().String()
	options.Notices, options.Subscriptions, options.WebhookAllow = s.board.notices, nil, loopback
	options.Ready = sync.OnceFunc(func() { fmt.Fprintf(s.Out, "Console and APIs: http://%s/\nDatabase:         %s\n", address, s.URL) })
	if uninstalled.Err() == nil && len(s.Serve.Subscriptions) > 0 {
		if err := s.database.Serve(uninstalled, listener, options); ctx.Err() != nil || uninstalled.Err() == nil {
			return err
		}
		if listener, err = net.Listen("tcp", address); err != nil {
			return err
		}
	}
	options.Subscriptions = s.localSubscriptions()
	return s.database.Serve(ctx, listener, options)
}

var loopback = []string{"127.0.0.1", "::1", "localhost"}

// localSubscriptions leaves out every webhook to another machine, which would take these events for real ones.
func (s *session) localSubscriptions() []runtime.Subscription {
	subscriptions := slices.Clone(s.Serve.Subscriptions)
	for i, one := range subscriptions {
		if one.Webhook == nil {
			continue
		}
		if target, err := url.Parse(one.Webhook.URL); err != nil || !slices.Contains(loopback, target.Hostname()) {
			fmt.Fprintf(s.Out, "The webhook of %s is not on this machine, so nothing is sent to it.\n", one.Name)
			subscriptions[i].Webhook, subscriptions[i].Start, subscriptions[i].OrderBy = nil, "", ""
		}
	}
	return subscriptions
}
