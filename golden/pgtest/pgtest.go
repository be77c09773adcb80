// Package pgtest gives each test its own database in a real PostgreSQL, which runs
// for as long as the package's tests. The databases sort by language and run outside
// UTC, so that code which assumes otherwise fails here first.
//
// A package that uses it declares:
//
//	func TestMain(m *testing.M) { pgtest.Main(m) }
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Main runs a package's tests, and then removes their cluster and calls each cleanup.
func Main(m *testing.M, cleanups ...func() error) {
	code := m.Run()
	err := stop()
	for _, cleanup := range cleanups {
		err = errors.Join(err, cleanup())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// URL connects to a database as the superuser.
func URL(t testing.TB, database string) string {
	t.Helper()
	must(t, start())
	address, err := url.Parse(primary.URL())
	must(t, err)
	address.Path = database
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

// Exec runs statements in the database postgres, as the superuser. It may be called during clean-up.
func Exec(t testing.TB, statements ...string) {
	t.Helper()
	must(t, start())
	for _, statement := range statements {
		if _, err := admin.Exec(context.Background(), statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

func selectText(t testing.TB, sql string, args ...any) (text string) {
	t.Helper()
	must(t, start())
	must(t, admin.QueryRow(t.Context(), sql, args...).Scan(&text))
	return text
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
