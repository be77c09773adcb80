package runtime

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	httpapi "github.com/cindex-project/cindex/runtime/internal/serve/http"
)

// ErrPublicAddress means that Serve was asked to answer other machines with no authentication.
var ErrPublicAddress = errors.New("anyone who can reach it could read every index: configure [auth], listen on 127.0.0.1, or pass --no-auth to accept that")

// ServeOptions configures Serve. The zero value serves this machine only.
type ServeOptions struct {
	// NoAuth allows an address that is not loopback, although no caller is authenticated.
	NoAuth bool
	// SlowQuery is how long a query must take before the server logs the `indexes`
	// line that would have helped it. Zero means 250 ms.
	SlowQuery time.Duration
	// Auth makes callers show a token, and allows any address.
	Auth *AuthOptions
	// CertFile and KeyFile are PEM files. With them the server speaks HTTPS.
	CertFile, KeyFile string
	// ReplicaURL names a streaming replica that answers queries. Roles and the audit log stay on the Database's own server.
	ReplicaURL string
	// Subscriptions are checked, and stored in the catalog, before anything is served.
	Subscriptions []Subscription
	// WebhookAllow lists the destinations that are exempt from the HTTPS and public-address rules.
	WebhookAllow []string
	// ParticipantID goes in every event. Empty is null.
	ParticipantID string
	// Ready, if set, is called just before the first request is taken. By then retention
	// waits for the webhooks, and those that start from now have their place.
	Ready func()
}

const defaultSlowQuery = 250 * time.Millisecond

// CheckAddress returns an error that wraps ErrPublicAddress if Serve would refuse a listener on address.
func (o ServeOptions) CheckAddress(address net.Addr) error {
	if o.Auth != nil || o.NoAuth || isLoopback(address) {
		return nil
	}
	return fmt.Errorf("refusing to serve on %s: %w", address, ErrPublicAddress)
}

func isLoopback(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

// Serve answers the HTTP API on listener until ctx ends, lets the requests in
// progress finish, and returns nil. It always closes listener. A migration must
// be installed; later ones are followed with no restart.
func (d *Database) Serve(ctx context.Context, listener net.Listener, options ServeOptions) error {
	defer func() { _ = listener.Close() }()
	if err := options.CheckAddress(listener.Addr()); err != nil {
		return err
	}
	if err := pg.CheckCatalog(ctx, d.pool); err != nil && ctx.Err() == nil {
		return err
	}
	settings, err := d.serverSettings(options, listener.Addr())
	if err != nil {
		return err
	}
	if options.ReplicaURL != "" {
		if settings.Replica, err = pg.Pool(ctx, options.ReplicaURL); err != nil {
			return fmt.Errorf("replica_url: %w", err)
		}
		defer settings.Replica.Close()
	}
	if settings.Feed, err = d.openFeed(ctx, cmp.Or(settings.Replica, d.pool), options); err != nil {
		return err
	}
	dispatcher, err := d.openDispatcher(ctx, settings.Feed, options)
	if err != nil {
		return err
	}
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	background.Go(func() { settings.Feed.Run(ctx) })
	background.Go(func() { dispatcher.Run(ctx, settings.Feed.Changed) })
	if options.Ready != nil {
		options.Ready()
	}
	return httpapi.Serve(ctx, listener, d.pool, settings)
}

func (d *Database) serverSettings(options ServeOptions, address net.Addr) (settings httpapi.Options, err error) {
	settings = httpapi.Options{
		Logger:    d.options.Logger,
		AnyHost:   options.Auth != nil || !isLoopback(address),
		SlowQuery: cmp.Or(options.SlowQuery, defaultSlowQuery),
	}
	if options.CertFile != "" || options.KeyFile != "" {
		pair, err := tls.LoadX509KeyPair(options.CertFile, options.KeyFile)
		if err != nil {
			return settings, fmt.Errorf("[tls]: cert_file and key_file must be a PEM certificate and its key: %w", err)
		}
		settings.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	if options.Auth != nil {
		settings.Origins = options.Auth.CORSOrigins
		settings.Gate, err = d.gate(*options.Auth)
	}
	return settings, err
}

// ServeMetrics is Serve with only /v1/metrics and /v1/health. Those show names
// and counts but no row, so it accepts any address.
func (d *Database) ServeMetrics(ctx context.Context, listener net.Listener) error {
	defer func() { _ = listener.Close() }()
	options := httpapi.Options{Logger: d.options.Logger, AnyHost: !isLoopback(listener.Addr()), MetricsOnly: true}
	return httpapi.Serve(ctx, listener, d.pool, options)
}
