// Package pgtest gives each test its own database in a real PostgreSQL. The
// databases sort by language and run outside UTC, so that code which assumes
// otherwise fails here first.
//
// A package that uses it declares:
//
//	func TestMain(m *testing.M) { pgtest.Main(m) }
package pgtest

import (
	"context"
	_ "embed"
	"fmt"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/pg/cluster"
)

// TimeZone is the zone of every test database. Its offset is not a whole hour.
const TimeZone = "America/St_Johns"

//go:embed locale.sql
var localeClause string

var (
	running   *cluster.Cluster
	databases atomic.Int64

	// The cluster starts on first use, so tests without a database pay nothing.
	start = sync.OnceValue(func() (err error) {
		running, err = cluster.Start(context.Background(), cluster.Options{
			Settings: map[string]string{"timezone": TimeZone},
		})
		return err
	})
)

// Main runs a package's tests and then removes their cluster.
func Main(m *testing.M) {
	code := m.Run()
	if running != nil {
		if err := running.Close(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 1
		}
	}
	os.Exit(code)
}

// Database creates an empty database and returns a superuser's URL for it.
func Database(t testing.TB) string {
	t.Helper()
	must(t, start())
	admin, err := pgx.Connect(t.Context(), running.URL())
	must(t, err)
	defer func() { _ = admin.Close(t.Context()) }()

	name := fmt.Sprintf("test_%d", databases.Add(1))
	var locale string
	must(t, admin.QueryRow(t.Context(), localeClause).Scan(&locale))
	_, err = admin.Exec(t.Context(), "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING 'UTF8' "+locale)
	must(t, err)

	address, err := url.Parse(running.URL())
	must(t, err)
	address.Path = name
	return address.String()
}

// Connect opens a connection that closes when the test ends.
func Connect(t testing.TB, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
