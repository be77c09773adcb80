// Package metrics reports to Prometheus. Figures about indexes are read from the
// catalog at each scrape, so any process reports on the work of all the others.
package metrics

import (
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/cindex-project/cindex/runtime/internal/pg"
)

// Metrics is the registry of one server.
type Metrics struct {
	registry  *prometheus.Registry
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
	logger    *slog.Logger
}

// New returns metrics of the indexes in db, and of this process.
func New(db pg.Querier, logger *slog.Logger) *Metrics {
	m := &Metrics{
		registry: prometheus.NewRegistry(),
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "cindex_http_requests_total", Help: "HTTP requests that were answered.",
		}, []string{"route", "method", "code"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "cindex_http_request_duration_seconds", Help: "Time taken to answer an HTTP request.",
		}, []string{"route"}),
		logger: logger,
	}
	m.registry.MustRegister(m.requests, m.durations, &catalog{db: db, logger: logger},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Handler answers a scrape.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{
		ErrorLog:      slog.NewLogLogger(m.logger.Handler(), slog.LevelWarn),
		ErrorHandling: promhttp.ContinueOnError,
	})
}

type routeKey struct{}

// Observe counts and times the requests to next. They are labelled with their
// pattern in routes, never their path, so that a caller cannot create series.
func (m *Metrics) Observe(next http.Handler, routes *http.ServeMux) http.Handler {
	label := promhttp.WithLabelFromCtx("route", func(ctx context.Context) string { return ctx.Value(routeKey{}).(string) })
	observed := promhttp.InstrumentHandlerCounter(m.requests, promhttp.InstrumentHandlerDuration(m.durations, next, label), label)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, route := routes.Handler(r)
		// For a CONNECT that it redirects, the mux returns the caller's path as the pattern.
		if strings.Trim(route, "/") == "" || r.Method == http.MethodConnect {
			route = "other"
		}
		observed.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), routeKey{}, route)))
	})
}
