package harness

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime"
)

// The fixed parts of every test database.
const (
	Role      = "indexer"        // the role that cindex runs as
	OwnerRole = "pqs_owner"      // the role that owns the database and PQS
	Schema    = "ledger"         // the schema of PQS
	TimeZone  = "Asia/Kathmandu" // 5:45 ahead of UTC
)

var (
	//go:embed roles.sql
	createRoles string
	//go:embed reading.sql
	grantReading string
	//go:embed collation.sql
	findCollation string
)

// storeKind says what a template database holds.
type storeKind struct {
	dialect34, absent bool
	inPlace           bool
	prepared          *preparation
}

var (
	cluster   *runtime.Cluster
	databases atomic.Int64
	templates sync.Map // storeKind to func() (string, error)
)

// startCluster runs on first use, so tests without a database pay nothing.
var startCluster = sync.OnceValue(func() (err error) {
	cluster, err = runtime.StartCluster(context.Background(), clusterOptions)
	if err == nil && keptDir != "" {
		err = adoptKeptData()
	}
	if err != nil {
		return err
	}
	existing, err := selectArray("SELECT ARRAY(SELECT rolname::text FROM pg_roles WHERE rolname = $1)", Role)
	if err != nil || len(existing) > 0 {
		return err
	}
	return execute(cluster.URL(), createRoles)
})

func stopCluster() error {
	if cluster == nil {
		return nil
	}
	if keptDir != "" {
		// Closing is a crash, and the next run should have nothing to replay.
		return errors.Join(execute(cluster.URL(), "CHECKPOINT"), cluster.Close())
	}
	return cluster.Close()
}

// CrashCluster stops PostgreSQL as a crash would and starts it again. It ends the
// sessions of every project, so the calling test must not be parallel.
func CrashCluster(t testing.TB) {
	t.Helper()
	must(t, startCluster())
	must(t, cluster.Restart(t.Context()))
}

// roleURL connects to a database as a role, or as the superuser when role is empty.
func roleURL(role, database string) string {
	address, err := url.Parse(cluster.URL())
	if err != nil {
		panic("the cluster's own URL does not parse")
	}
	address.Path = database
	if role != "" {
		address.User = url.UserPassword(role, role)
	}
	return address.String()
}

func cloneDatabase(t testing.TB, kind storeKind) string {
	t.Helper()
	must(t, startCluster())
	template := kind.template(t)
	if kind.inPlace {
		return template
	}
	name := fmt.Sprintf("test_%d", databases.Add(1))
	must(t, execute(cluster.URL(),
		"CREATE DATABASE "+name+" OWNER "+OwnerRole+" TEMPLATE "+template,
		"REVOKE ALL ON DATABASE "+name+" FROM PUBLIC",
		"GRANT CONNECT, CREATE ON DATABASE "+name+" TO "+Role))
	t.Cleanup(func() { must(t, execute(cluster.URL(), "DROP DATABASE "+name+" WITH (FORCE)")) })
	return name
}

func (kind storeKind) template(t testing.TB) string {
	t.Helper()
	if kind.prepared != nil {
		return kind.prepared.template(t)
	}
	once, _ := templates.LoadOrStore(kind, sync.OnceValues(func() (string, error) { return createTemplate(kind) }))
	name, err := once.(func() (string, error))()
	must(t, err)
	return name
}

func createTemplate(kind storeKind) (string, error) {
	name := fmt.Sprintf("template_%d", databases.Add(1))
	collation, err := collationClause()
	if err != nil {
		return "", fmt.Errorf("find a collation other than C (install a UTF-8 locale): %w", err)
	}
	if err := execute(cluster.URL(), "CREATE DATABASE "+name+" OWNER "+OwnerRole+" TEMPLATE template0 ENCODING 'UTF8' "+collation); err != nil {
		return "", err
	}
	// public holds tern's version table. Before PostgreSQL 15 it does not belong to the database's owner.
	grants := []string{"REVOKE CREATE ON SCHEMA public FROM PUBLIC", "GRANT CREATE ON SCHEMA public TO " + Role + ", " + OwnerRole}
	if !kind.absent {
		if err := createStore(roleURL(OwnerRole, name), kind); err != nil {
			return "", err
		}
		grants = append(grants, grantReading)
	}
	return name, execute(roleURL("", name), grants...)
}

func collationClause() (clause string, err error) {
	err = withConnection(cluster.URL(), func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, findCollation).Scan(&clause)
	})
	return clause, err
}

func execute(url string, statements ...string) error {
	return withConnection(url, func(ctx context.Context, conn *pgx.Conn) error {
		for _, statement := range statements {
			if _, err := conn.Exec(ctx, statement); err != nil {
				return fmt.Errorf("%s: %w", statement, err)
			}
		}
		return nil
	})
}

// withConnection does not use a test's context, because it also serves clean-up
// and work that several tests share.
func withConnection(url string, use func(context.Context, *pgx.Conn) error) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	return use(ctx, conn)
}
