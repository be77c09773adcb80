package main

import (
	"context"
	"fmt"
	"net"

	"github.com/urfave/cli/v2"
	"golang.org/x/sync/errgroup"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/runtime"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "answer queries over HTTP",
		Description: describe("Serves POST /query/NAME for every index until interrupted.",
			"cindex serve --refresh", `curl http://127.0.0.1:8080/query/holdings --json '{"limit": 5}'`),
		Flags: []cli.Flag{
			listenFlag(),
			switchFlag("refresh", "also keep the indexes live"),
			switchFlag("no-auth", "allow an address that is not loopback, where anyone can read every index"),
			addressFlag("metrics", "also serve metrics and health on `ADDR`, with no token", ""),
		},
		Action: stoppable(runServe),
	}
}

func runServe(ctx context.Context, in *invocation) error {
	options, err := in.serveOptions()
	if err != nil {
		return err
	}
	listener, err := listen(in.line.String("listen"), options)
	if err != nil {
		return err
	}
	defer listener.Close()
	database, err := in.openDatabase(ctx)
	if err != nil {
		return err
	}
	defer database.Close()

	scheme := "http://"
	if options.CertFile != "" {
		scheme = "https://"
	}
	group, ctx := errgroup.WithContext(ctx)
	if address := in.line.String("metrics"); address != "" {
		metrics, err := in.listenForMetrics(address)
		if err != nil {
			return err
		}
		group.Go(func() error { return database.ServeMetrics(ctx, metrics) })
	}
	if in.line.Bool("refresh") {
		options.Check = database.CheckRefresh
	}
	options.Ready = func() {
		in.log.Info("serving", "url", scheme+listener.Addr().String())
		// Any sooner, its retention could remove events that a new webhook is about to ask for.
		if in.line.Bool("refresh") {
			group.Go(func() error {
				// A server that started on a read-only database has stored nothing yet.
				if err := database.AnnounceWebhooks(ctx, options.Subscriptions); err != nil {
					return err
				}
				return database.Refresh(ctx, runtime.RefreshOptions{Follow: true})
			})
		}
	}
	group.Go(func() error { return database.Serve(ctx, listener, options) })
	return group.Wait()
}

func (in *invocation) serveOptions() (options runtime.ServeOptions, err error) {
	options = runtime.ServeOptions{
		NoAuth: in.line.Bool("no-auth"), ReplicaURL: in.config.ReplicaURL,
		CertFile: in.config.TLS.CertFile, KeyFile: in.config.TLS.KeyFile,
		Subscriptions: in.config.SubscriptionOptions(), WebhookAllow: in.config.Webhooks.Allow, ParticipantID: in.config.ParticipantID,
	}
	if in.config.Auth == nil {
		return options, nil
	}
	if options.NoAuth {
		return options, cmdline.Misuse(in.line, "the configuration has [auth]: leave out either it or --no-auth")
	}
	options.Auth, err = in.config.Auth.Options()
	return options, err
}

func (in *invocation) listenForMetrics(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --metrics", err)
	}
	in.log.Info("serving metrics", "url", "http://"+listener.Addr().String()+"/v1/metrics")
	return listener, nil
}

// listen binds the address only if the server would accept it.
func listen(address string, options runtime.ServeOptions) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", address, err)
	}
	if err := options.CheckAddress(resolved); err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return listener, nil
}
