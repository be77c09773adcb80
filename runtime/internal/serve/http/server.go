package http

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

const shutdownGrace = 10 * time.Second

// Serve answers on listener until ctx ends. It then ends the live connections, lets
// other requests finish, for shutdownGrace at most, and returns nil.
func Serve(ctx context.Context, listener net.Listener, pool *pgxpool.Pool, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	streams := newStreams(ctx, options.Feed)
	defer streams.open.Wait()
	defer stop()
	server := &http.Server{
		Handler:           newHandler(pool, streams, options),
		ErrorLog:          slog.NewLogLogger(options.Logger.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	if options.TLS != nil {
		listener = tls.NewListener(listener, options.TLS)
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	select {
	case err := <-stopped:
		_ = server.Close()
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		options.Logger.Warn("closing connections that did not finish in time", "grace", shutdownGrace)
		_ = server.Close()
	}
	<-stopped
	return nil
}
