package http

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// borrowed is a listener whose Close only interrupts Accept.
type borrowed struct{ *net.TCPListener }

func (b borrowed) Close() error { return b.SetDeadline(time.Now()) }

// AnswerUnavailable tells every caller to try again until stop is called, and leaves the listener open for Serve.
func AnswerUnavailable(listener net.Listener, options Options) (stop func()) {
	tcp, ok := listener.(*net.TCPListener)
	if !ok {
		return func() {}
	}
	server := &http.Server{
		Handler: guard(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			newProblem(http.StatusServiceUnavailable, "unavailable", "the server is waiting for its database: try again, or see the server's log").answer(w, r)
		}), options.AnyHost, options.Origins),
		ErrorLog:    slog.NewLogLogger(options.Logger.Handler(), slog.LevelWarn),
		ReadTimeout: 5 * time.Second,
	}
	server.SetKeepAlivesEnabled(false)
	if listener = (borrowed{tcp}); options.TLS != nil {
		listener = tls.NewListener(listener, options.TLS)
	}
	stopped := make(chan error)
	go func() { stopped <- server.Serve(listener) }()
	return func() {
		// Accept fails for good only once the server is closed. Requests under way end by themselves.
		ended, cancel := context.WithCancel(context.Background())
		cancel()
		_ = server.Shutdown(ended)
		<-stopped
		_ = tcp.SetDeadline(time.Time{}) // It fails only on a closed listener, which Serve then reports.
	}
}
