// Package httpapi is the HTTP face of the read path: routes, problems, the
// OpenAPI document, and the server's lifetime.
package httpapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/connect"
	"github.com/cindex-project/cindex/runtime/internal/metrics"
	"github.com/cindex-project/cindex/runtime/internal/query"
)

const maxBodyBytes = 1 << 20

// Options configures Serve.
type Options struct {
	Logger *slog.Logger
	// AnyHost accepts every Host header, for a server that other machines reach by names it cannot know.
	AnyHost bool
	// MetricsOnly serves metrics and health, and nothing that shows a row.
	MetricsOnly bool
	// SlowQuery is how long a query must take for a missing database index to be logged.
	SlowQuery time.Duration
}

type api struct {
	pool   *pgxpool.Pool
	reader *query.Reader
	logger *slog.Logger
}

// endpoint returns the JSON body of a successful answer.
type endpoint func(ctx context.Context, r *http.Request) ([]byte, error)

func newHandler(pool *pgxpool.Pool, options Options) http.Handler {
	a := &api{pool: pool, reader: query.NewReader(pool, options.Logger, options.SlowQuery), logger: options.Logger}
	measures := metrics.New(pool, options.Logger)
	mux := http.NewServeMux()
	mux.Handle("/v1/health", a.route(http.MethodGet, a.health))
	mux.Handle("/v1/metrics", only(http.MethodGet, measures.Handler()))
	hint := "this address has only /v1/metrics and /v1/health"
	if !options.MetricsOnly {
		mux.Handle("/query/{name}", a.route(http.MethodPost, a.query))
		mux.Handle("/v1/indexes", a.route(http.MethodGet, a.indexes))
		mux.Handle("/openapi.json", a.route(http.MethodGet, a.openAPI))
		hint = "GET /openapi.json lists the routes"
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		detail := fmt.Sprintf("nothing is served at %.100q: %s", r.URL.Path, hint)
		newProblem(http.StatusNotFound, "not_found", detail).write(w)
	})
	// The limit is outermost: it needs the server's own ResponseWriter to close the connection.
	return http.MaxBytesHandler(measures.Observe(guard(mux, options.AnyHost), mux), maxBodyBytes)
}

// only checks the method, because the mux's own 405 is not a problem document.
func only(method string, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != method && (r.Method != http.MethodHead || method != http.MethodGet) {
			w.Header().Set("Allow", method)
			newProblem(http.StatusMethodNotAllowed, "method_not_allowed", "this route takes "+method).write(w)
			return
		}
		next.ServeHTTP(w, r)
	}
}

func (a *api) route(method string, answer endpoint) http.Handler {
	return only(method, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), query.Timeout)
		defer cancel()
		body, err := answer(ctx, r)
		if err != nil {
			a.problemFor(r, err).write(w)
			return
		}
		send(w, http.StatusOK, "application/json", body)
	}))
}

func (a *api) query(ctx context.Context, r *http.Request) ([]byte, error) {
	body, err := readBody(r)
	if err != nil {
		return nil, err
	}
	request, err := query.Parse(body)
	if err != nil {
		return nil, err
	}
	page, err := a.reader.Read(ctx, query.Everything(), r.PathValue("name"), request)
	if err != nil {
		return nil, err
	}
	return page.JSON(), nil
}

func readBody(r *http.Request) ([]byte, error) {
	if r.URL.RawQuery != "" {
		return nil, newProblem(http.StatusBadRequest, string(query.InvalidRequest), "a query takes no URL parameters: put them in the JSON body")
	}
	body, err := io.ReadAll(r.Body)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return nil, newProblem(http.StatusRequestEntityTooLarge, string(query.LimitExceeded), fmt.Sprintf("the body is larger than %d bytes", maxBodyBytes))
	}
	if err != nil {
		return nil, newProblem(http.StatusBadRequest, string(query.InvalidRequest), "the body did not arrive whole")
	}
	return body, nil
}

func (a *api) health(ctx context.Context, _ *http.Request) ([]byte, error) {
	if err := connect.CheckCatalog(ctx, a.pool); err != nil {
		return nil, err
	}
	return []byte(`{"status":"ok"}` + "\n"), nil
}
