// Package serve puts a server together: the HTTP API, who may call it, the feed of events and the webhooks' dispatcher.
package serve

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
	httpapi "github.com/cindex-project/cindex/runtime/internal/serve/http"
)

// ErrPublicAddress means that Run was asked to answer other machines with no authentication.
var ErrPublicAddress = errors.New("anyone who can reach it could read every index: configure [auth], listen on 127.0.0.1, or pass --no-auth to accept that")

// Options configures Run. The zero value serves this machine only.
type Options struct {
	// NoAuth allows an address that is not loopback, although no caller is authenticated.
	NoAuth bool
	// SlowQuery is how long a query must take before the server logs the `indexes`
	// line that would have helped it. Zero means 250 ms.
	SlowQuery time.Duration
	// Auth makes callers show a token, and allows any address.
	Auth *access.Options
	// CertFile and KeyFile are PEM files. With them the server speaks HTTPS.
	CertFile, KeyFile string
	// ReplicaURL names a streaming replica that answers queries. Roles and the audit log stay on the primary.
	ReplicaURL string
	// Subscriptions are checked, and stored in the catalog, before anything is served.
	Subscriptions []feed.Subscription
	// WebhookAllow lists the destinations that are exempt from the HTTPS and public-address rules.
	WebhookAllow []string
	// ParticipantID goes in every event. Empty is null.
	ParticipantID string
	// Notices, if set, gives what operators should know just now. The console shows it on every page.
	Notices func() []string
	// Check, if set, can refuse the start before any subscription is stored. It may write.
	Check func(context.Context) error
	// Ready, if set, is called just before the first request is taken. By then retention
	// waits for the webhooks, and those that start from now have their place.
	Ready func()
}

const defaultSlowQuery = 250 * time.Millisecond

// CheckAddress returns an error that wraps ErrPublicAddress if Run would refuse a listener on address.
func (o Options) CheckAddress(address net.Addr) error {
	if o.Auth != nil || o.NoAuth || isLoopback(address) {
		return nil
	}
	return fmt.Errorf("refusing to serve on %s: %w", address, ErrPublicAddress)
}

func isLoopback(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

// Run answers the HTTP API on listener until ctx ends, lets the requests in
// progress finish, and returns nil. It always closes listener. A migration must
// be installed; later ones are followed with no restart.
func Run(ctx context.Context, listener net.Listener, pool *pgxpool.Pool, parameters feed.Parameters, logger *slog.Logger, options Options) error {
	defer func() { _ = listener.Close() }()
	if err := options.CheckAddress(listener.Addr()); err != nil {
		return err
	}
	settings, err := options.settings(pool, logger, listener.Addr())
	if err != nil {
		return err
	}
	if options.ReplicaURL != "" {
		if settings.Replica, err = pg.LazyPool(ctx, options.ReplicaURL); err != nil {
			return fmt.Errorf("replica_url: %w", err)
		}
		defer settings.Replica.Close()
	}
	writing := &deliveries{pool: pool, logger: logger, check: options.Check}
	if err := start(ctx, listener, settings, func(ctx context.Context) error { return writing.prepare(ctx, parameters, options) }); err != nil {
		return err
	}
	settings.Feed = writing.feed(cmp.Or(settings.Replica, pool), options)
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	background.Go(func() { settings.Feed.Run(ctx) })
	background.Go(func() { writing.run(ctx, settings.Feed.Changed) })
	if options.Ready != nil {
		options.Ready()
	}
	return httpapi.Serve(ctx, listener, pool, settings)
}

// start runs prepare. If the database is down it waits, and answers with 503 meanwhile.
func start(ctx context.Context, listener net.Listener, settings httpapi.Options, prepare func(context.Context) error) error {
	if err := prepare(ctx); !pg.Passing(err) {
		return err
	}
	defer httpapi.AnswerUnavailable(listener, settings)()
	return pg.Outlast(ctx, settings.Logger, prepare)
}

func (o Options) settings(pool *pgxpool.Pool, logger *slog.Logger, address net.Addr) (settings httpapi.Options, err error) {
	settings = httpapi.Options{
		Notices:   o.Notices,
		Logger:    logger,
		AnyHost:   o.Auth != nil || !isLoopback(address),
		SlowQuery: cmp.Or(o.SlowQuery, defaultSlowQuery),
	}
	if o.CertFile != "" || o.KeyFile != "" {
		pair, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
		if err != nil {
			return settings, fmt.Errorf("[tls]: cert_file and key_file must be a PEM certificate and its key: %w", err)
		}
		settings.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	if o.Auth != nil {
		settings.Origins = o.Auth.CORSOrigins
		settings.Gate, err = access.NewGate(pool, logger, *o.Auth)
	}
	return settings, err
}

// Metrics is Run with only /v1/metrics and /v1/health. Those show names
// and counts but no row, so it accepts any address.
func Metrics(ctx context.Context, listener net.Listener, pool *pgxpool.Pool, logger *slog.Logger) error {
	defer func() { _ = listener.Close() }()
	options := httpapi.Options{Logger: logger, AnyHost: !isLoopback(listener.Addr()), MetricsOnly: true}
	return httpapi.Serve(ctx, listener, pool, options)
}
