package harness

import (
	_ "embed"
	"net/url"
	"testing"

	"github.com/cindex-project/cindex/golden/pgtest"
)

// The fixed parts of every test database.
const (
	Role      = "indexer"   // the role that cindex runs as
	OwnerRole = "pqs_owner" // the role that owns the database and PQS
	Schema    = "ledger"    // the schema of PQS
	TimeZone  = pgtest.TimeZone
)

var (
	//go:embed roles.sql
	createRoles string
	//go:embed reading.sql
	grantReading string
)

// storeKind says what a project's database starts with.
type storeKind struct {
	dialect34, absent bool
	inPlace           bool
	prepared          *pgtest.Template
}

var (
	withoutStore = &pgtest.Template{Prepare: func(t testing.TB) string {
		pgtest.Exec(t, createRoles)
		name := pgtest.Empty.Copy(t)
		// tern creates its version table in public. Before PostgreSQL 15 it does not belong to the database's owner.
		(&Session{t: t, URL: pgtest.URL(t, name)}).
			Exec("REVOKE CREATE ON SCHEMA public FROM PUBLIC; GRANT CREATE ON SCHEMA public TO " + Role + ", " + OwnerRole)
		return name
	}}
	withStore   = storeTemplate(storeKind{})
	withStore34 = storeTemplate(storeKind{dialect34: true})
)

func storeTemplate(kind storeKind) *pgtest.Template {
	return &pgtest.Template{Prepare: func(t testing.TB) string {
		name := handOver(t, withoutStore.Copy(t))
		owner := &Session{t: t, URL: roleURL(t, OwnerRole, name)}
		store, err := kind.open(t.Context(), owner.URL)
		must(t, err)
		store.Close()
		owner.Exec(grantReading)
		prepareBase(t, roleURL(t, Role, name))
		return name
	}}
}

// database returns the name of a new project's database.
func (kind storeKind) database(t testing.TB) string {
	t.Helper()
	template := withStore
	switch {
	case kind.inPlace:
		return handOver(t, kind.prepared.Name(t))
	case kind.prepared != nil:
		template = kind.prepared
	case kind.absent:
		template = withoutStore
	case kind.dialect34:
		template = withStore34
	}
	return handOver(t, template.Copy(t))
}

// handOver gives a database its owner and its grants, which a copy does not take from its template.
func handOver(t testing.TB, name string) string {
	t.Helper()
	pgtest.Exec(t, "ALTER DATABASE "+name+" OWNER TO "+OwnerRole+"; REVOKE ALL ON DATABASE "+name+" FROM PUBLIC; "+
		"GRANT CONNECT, CREATE ON DATABASE "+name+" TO "+Role)
	return name
}

func roleURL(t testing.TB, role, database string) string {
	t.Helper()
	address, err := url.Parse(pgtest.URL(t, database))
	must(t, err)
	address.User = url.UserPassword(role, role)
	return address.String()
}
