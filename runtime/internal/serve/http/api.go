// Package http is the HTTP face of the read path: routes, problems, exports
// and the server's lifetime.
package http

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/live"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
	"github.com/cindex-project/cindex/runtime/internal/serve/console"
	"github.com/cindex-project/cindex/runtime/internal/serve/metrics"
	"github.com/cindex-project/cindex/runtime/internal/serve/openapi"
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
	// Gate identifies callers. Without one, everyone may do everything.
	Gate *access.Gate
	// Origins are the other sites whose pages may call the server.
	Origins []string
	// Replica, if set, answers everything but the audit log.
	Replica *pgxpool.Pool
	// TLS, if set, makes the server speak HTTPS.
	TLS *tls.Config
	// Notices may be nil.
	Notices func() []string
	// Feed gives the events. It is nil only with MetricsOnly.
	Feed *feed.Feed
}

type api struct {
	pool    *pgxpool.Pool
	reader  *query.Reader
	feed    *feed.Feed
	logger  *slog.Logger
	notices func() []string

	// primary takes the writes. It is pool, unless that is a separate replica.
	primary              *pgxpool.Pool
	gate                 *access.Gate
	refusals             *access.Refusals
	streams              *streams
	exports, userExports *live.Quota
}

type object = map[string]any

// endpoint returns the JSON body of a successful answer.
type endpoint func(ctx context.Context, r *http.Request) ([]byte, error)

func newHandler(primary *pgxpool.Pool, streams *streams, options Options) http.Handler {
	pool := cmp.Or(options.Replica, primary)
	a := &api{pool: pool, reader: query.NewReader(pool, options.Logger, options.SlowQuery), feed: options.Feed, logger: options.Logger, notices: options.Notices}
	a.primary, a.gate, a.refusals = primary, options.Gate, access.NewRefusals(primary, options.Logger)
	a.streams, a.exports, a.userExports = streams, live.NewQuota(maxExports), live.NewQuota(maxUserExports)
	measures := metrics.New(pool, options.Logger)
	mux := http.NewServeMux()
	mux.Handle("/v1/health", a.route(http.MethodGet, a.health))
	mux.Handle("/v1/metrics", a.forOperators(only(measures.Handler(), http.MethodGet)))
	missing := notFound("this address has only /v1/metrics and /v1/health")
	if !options.MetricsOnly {
		mux.Handle("/query/{name}", only(http.HandlerFunc(a.query), http.MethodGet, http.MethodPost))
		mux.Handle("/query/{name}/totals", only(http.HandlerFunc(a.query), http.MethodPost))
		mux.Handle("/v1/audit", a.forOperators(a.route(http.MethodGet, a.audit)))
		mux.Handle("/v1/rejects", a.route(http.MethodGet, a.rejects))
		mux.Handle("/v1/deliveries", a.route(http.MethodGet, a.deliveries))
		mux.Handle("/v1/deliveries/{id}/retry", only(http.HandlerFunc(a.retryDelivery), http.MethodPost))
		mux.Handle("/v1/indexes", a.route(http.MethodGet, a.indexes))
		mux.Handle("/v1/indexes/{name}/sql", a.forOperators(a.route(http.MethodGet, a.indexSQL)))
		mux.Handle("/v1/events/stream", only(http.HandlerFunc(a.eventStream), http.MethodGet))
		mux.Handle("/v1/events", a.route(http.MethodGet, a.events))
		mux.Handle("/v1/events/replay", only(http.HandlerFunc(a.replay), http.MethodPost))
		mux.Handle("/v1/subscriptions", a.route(http.MethodGet, a.subscriptions))
		mux.Handle("/graphql", a.graphQL())
		mux.Handle("/openapi.json", a.route(http.MethodGet, a.openAPI))
		missing = notFound("GET /openapi.json lists the routes")
		pages := only(console.Handler(missing), http.MethodGet)
		mux.Handle("/{$}", pages)
		mux.Handle("/console/{file}", pages)
	}
	mux.Handle("/", missing)
	// The limit is outermost: it needs the server's own ResponseWriter to close the connection.
	return http.MaxBytesHandler(measures.Observe(guard(a.authenticate(mux), options.AnyHost, options.Origins), mux), maxBodyBytes)
}

func notFound(hint string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		detail := fmt.Sprintf("nothing is served at %.100q: %s", r.URL.Path, hint)
		newProblem(http.StatusNotFound, "not_found", detail).write(w)
	}
}

// only checks the method, because the mux's own 405 is not a problem document.
func only(next http.Handler, methods ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !slices.Contains(methods, r.Method) && (r.Method != http.MethodHead || !slices.Contains(methods, http.MethodGet)) {
			w.Header().Set("Allow", strings.Join(methods, ", "))
			newProblem(http.StatusMethodNotAllowed, "method_not_allowed", "this route takes "+strings.Join(methods, " or ")).write(w)
			return
		}
		next.ServeHTTP(w, r)
	}
}

func (a *api) route(method string, answer endpoint) http.Handler {
	return only(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { a.respond(w, r, answer) }), method)
}

// respond may call answer more than once, so that must only read.
func (a *api) respond(w http.ResponseWriter, r *http.Request, answer endpoint) {
	ctx, cancel := context.WithTimeout(r.Context(), query.Timeout)
	defer cancel()
	var body []byte
	err := pg.Reread(func() (err error) {
		body, err = answer(ctx, r)
		return err
	})
	if err != nil {
		a.problemFor(r, err).write(w)
		return
	}
	sendTagged(w, r, body)
}

func (a *api) query(w http.ResponseWriter, r *http.Request) {
	w.Header().Add("Vary", "Accept")
	request, err := readRequest(r)
	format := exportFormat(r)
	if err == nil && format != "" {
		err = a.export(w, r, request, format)
	}
	if err != nil {
		a.problemFor(r, err).write(w)
	}
	if err != nil || format != "" {
		return
	}
	a.respond(w, r, func(ctx context.Context, r *http.Request) ([]byte, error) {
		page, err := a.reader.Read(ctx, access.From(ctx).Scope, r.PathValue("name"), request)
		if err != nil {
			return nil, err
		}
		return page.JSON(), nil
	})
}

func readRequest(r *http.Request) (query.Request, error) {
	read := readBody
	if r.Method != http.MethodPost {
		read = readURL
	}
	text, err := read(r)
	if err != nil {
		return query.Request{}, err
	}
	return query.Parse(text)
}

func readURL(r *http.Request) ([]byte, error) {
	if r.ContentLength != 0 {
		return nil, invalidRequest("a GET takes no body: use POST, or put the request in the URL parameter q")
	}
	given, err := parameters(r, "q")
	return []byte(cmp.Or(given.Get("q"), "{}")), err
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

func (a *api) openAPI(ctx context.Context, _ *http.Request) ([]byte, error) {
	indexes, err := catalog.All(ctx, a.pool)
	if err != nil {
		return nil, err
	}
	return openapi.Document(indexes)
}

func (a *api) health(ctx context.Context, _ *http.Request) ([]byte, error) {
	if err := pg.CheckCatalog(ctx, a.pool); err != nil {
		return nil, err
	}
	return []byte(`{"status":"ok"}` + "\n"), nil
}
