// Package runtime is the door through which the commands reach runtime/internal, which Go hides from them.
// It opens the database, joins the packages that need one another, and names the types that the commands use.
// All logic lives below it.
package runtime

import (
	"cmp"
	"context"
	"log/slog"
	"net"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime/internal/catalog/operate"
	"github.com/cindex-project/cindex/runtime/internal/ingest/scan"
	"github.com/cindex-project/cindex/runtime/internal/inspect/doctor"
	"github.com/cindex-project/cindex/runtime/internal/inspect/explore"
	"github.com/cindex-project/cindex/runtime/internal/inspect/status"
	"github.com/cindex-project/cindex/runtime/internal/inspect/verify"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/party"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
	"github.com/cindex-project/cindex/runtime/internal/refresh"
	"github.com/cindex-project/cindex/runtime/internal/serve"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
	"github.com/cindex-project/cindex/runtime/internal/webhook"
)

// Options says how to reach the PQS database.
type Options struct {
	// URL is a PostgreSQL connection string. When it is empty the PG* variables apply.
	URL string
	// PQSSchema is the schema that PQS lives in. When it is empty the database must have exactly one.
	PQSSchema string
	// Params are the configured values of the filters' parameters. Refresh stores
	// those that have no value yet, and fails if one differs from the stored one.
	Params map[string]string
	// Lazy makes Open succeed while the database is down. Serve, and a Refresh or an IngestScan that follows, then wait for it.
	Lazy bool
	// Logger receives structured logs. Nil discards them.
	Logger *slog.Logger
}

// Connect opens one connection, for a migration. The caller closes it.
func (o Options) Connect(ctx context.Context) (*pgx.Conn, error) { return pg.Connect(ctx, o.URL) }

// Database is a pool of connections to a PQS database, with the methods of the packages that work on one.
// It is safe for concurrent use.
type Database struct {
	operate.Catalog
	party.Logins
	access.Grants
	webhook.Operator

	pool    *pgxpool.Pool
	options Options
}

// Open connects to the database. It needs no migration to be installed.
func Open(ctx context.Context, options Options) (*Database, error) {
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	open := pg.Pool
	if options.Lazy {
		open = pg.LazyPool
	}
	pool, err := open(ctx, options.URL)
	if err != nil {
		return nil, err
	}
	return &Database{operate.New(pool, options.Params), party.New(pool), access.NewGrants(pool), webhook.NewOperator(pool), pool, options}, nil
}

// Close waits for work in progress and closes the connections.
func (d *Database) Close() { d.pool.Close() }

// Diagnose examines a database. Whatever goes wrong, a failure to connect included, is a failed check.
func Diagnose(ctx context.Context, options Options, pending PendingMigrations) Diagnosis {
	return doctor.Run(ctx, options.URL, options.PQSSchema, pending)
}

// Refresh stores the parameters that are new, and brings indexes to the latest offset of their sources.
func (d *Database) Refresh(ctx context.Context, options RefreshOptions) error {
	options.PQSSchema, options.Logger = d.options.PQSSchema, d.options.Logger
	return refresh.Run(ctx, d.pool, d.BindParameters, options)
}

// Status reports how each index stands.
func (d *Database) Status(ctx context.Context) (Status, error) {
	report, err := status.Read(ctx, d.pool)
	if err == nil {
		report.Webhooks, err = status.Webhooks(ctx, d.pool)
	}
	return report, pg.Explain(err)
}

// CheckStatus is Status that also names what is not live and current. It gives a follower some seconds to catch up.
func (d *Database) CheckStatus(ctx context.Context) (Status, []string, error) {
	report, problems, err := status.Check(ctx, d.pool)
	return report, problems, pg.Explain(err)
}

// Verify computes the named indexes again, or all, and lists up to limit differences for each.
func (d *Database) Verify(ctx context.Context, names []string, limit int) (Verification, error) {
	return verify.Run(ctx, d.pool, names, limit)
}

// Explore opens the source that a filter's `from` names. It needs only a database role that can read it.
func (d *Database) Explore(ctx context.Context, from string) (*explore.Source, error) {
	schema := d.options.PQSSchema
	if from == grammar.FromScan {
		schema = pg.ScanSchema
	}
	return explore.Open(ctx, d.pool, schema, d.options.Logger)
}

// IngestScan fills the Scan store with what the installed filters with from = "scan" need.
func (d *Database) IngestScan(ctx context.Context, options ScanOptions) (IngestResult, error) {
	options.Logger = d.options.Logger
	return scan.Ingest(ctx, d.pool, d.options.URL, options)
}

// Feed opens the feed of events for a command: it needs no secret, and stores nothing.
func (d *Database) Feed(ctx context.Context, configured []Subscription, participantID string) (*feed.Feed, error) {
	if err := pg.CheckCatalog(ctx, d.pool); err != nil {
		return nil, err
	}
	subscriptions, err := feed.Resolve(ctx, d.pool, configured, d.ParameterValue)
	return feed.New(d.pool, feed.Options{Subscriptions: subscriptions, ParticipantID: participantID, Logger: d.options.Logger}), err
}

// Subscriptions checks subscriptions against the installed indexes and describes them.
// With store it first makes them the database's, and so ends every other.
func (d *Database) Subscriptions(ctx context.Context, configured []Subscription, store bool) ([]feed.Listed, error) {
	events, err := d.Feed(ctx, configured, "")
	if err == nil && store {
		err = feed.Register(ctx, d.pool, events.Subscriptions())
	}
	if err != nil {
		return nil, err
	}
	return events.List(ctx, Everything(), true)
}

// Export opens every document of an index that matches a request, whoever may see it.
func (d *Database) Export(ctx context.Context, name string, request Request) (*Export, error) {
	return query.NewReader(d.pool, d.options.Logger, 0).Export(ctx, Everything(), name, request)
}

// Serve answers the HTTP API on listener until ctx ends.
func (d *Database) Serve(ctx context.Context, listener net.Listener, options ServeOptions) error {
	return serve.Run(ctx, listener, d.pool, d.ParameterValue, d.options.Logger, options)
}

// ServeMetrics is Serve with only /v1/metrics and /v1/health.
func (d *Database) ServeMetrics(ctx context.Context, listener net.Listener) error {
	return serve.Metrics(ctx, listener, d.pool, d.options.Logger)
}
