package harness

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// Session is one connection as one role, opened on first use. As in psql, BEGIN
// and SET last from one call to the next.
type Session struct {
	// URL is the role's connection string.
	URL string

	t testing.TB
	// stale has the views of an index that is not current show its rows.
	stale bool
	mu    sync.Mutex
	conn  *pgx.Conn
}

// Another returns a second connection as the same role.
func (s *Session) Another() *Session { return &Session{t: s.t, URL: s.URL, stale: s.stale} }

// Strict returns another connection on which views raise when an index is not current, as they do by default.
func (s *Session) Strict() *Session { return &Session{t: s.t, URL: s.URL} }

// Exec runs one statement, or several separated by semicolons.
func (s *Session) Exec(sql string, args ...any) {
	s.t.Helper()
	must(s.t, s.TryExec(sql, args...))
}

// TryExec is Exec that returns the error.
func (s *Session) TryExec(sql string, args ...any) error {
	return s.use(sql, func(conn *pgx.Conn) error {
		_, err := conn.Exec(s.t.Context(), sql, args...)
		return err
	})
}

// Rows returns a query's rows, with "|" between values. Values are spelt as
// PostgreSQL spells them, except NULL as NULL and timestamptz as RFC 3339 in UTC.
func (s *Session) Rows(sql string, args ...any) []string {
	s.t.Helper()
	rows, err := s.TryRows(sql, args...)
	must(s.t, err)
	return rows
}

// TryRows is Rows that returns the error.
func (s *Session) TryRows(sql string, args ...any) (lines []string, err error) {
	err = s.use(sql, func(conn *pgx.Conn) error {
		rows, err := conn.Query(s.t.Context(), sql, append([]any{pgx.QueryExecModeExec}, args...)...)
		if err == nil {
			lines, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) { return spell(conn, row) })
		}
		return err
	})
	return lines, err
}

// Value returns the only row of a query.
func (s *Session) Value(sql string, args ...any) string {
	s.t.Helper()
	rows := s.Rows(sql, args...)
	if len(rows) != 1 {
		s.t.Fatalf("%s\ngave %d rows, want one: %q", sql, len(rows), rows)
	}
	return rows[0]
}

// Expect reports an error unless the query gives exactly these rows, in this order.
func (s *Session) Expect(sql string, want ...string) {
	s.t.Helper()
	if diff := cmp.Diff(want, s.Rows(sql), cmpopts.EquateEmpty()); diff != "" {
		s.t.Errorf("%s\n(-want +got):\n%s", sql, diff)
	}
}

// Await repeats a query until it gives exactly these rows.
func (s *Session) Await(sql string, want ...string) {
	s.t.Helper()
	Eventually(s.t, func() error {
		if diff := cmp.Diff(want, s.Rows(sql), cmpopts.EquateEmpty()); diff != "" {
			return fmt.Errorf("%s\n(-want +got):\n%s", sql, diff)
		}
		return nil
	})
}

// Eventually repeats check until it returns nil. It gives up only after far longer
// than a busy machine needs, with the last error.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	start := time.Now()
	for err := check(); err != nil; err = check() {
		waited := time.Since(start)
		if waited > 3*time.Minute {
			t.Fatalf("gave up waiting: %v", err)
		}
		// A check takes processor time from what it waits for, so a long wait checks less often.
		time.Sleep(min(10*time.Millisecond+waited/8, 250*time.Millisecond))
	}
}

func (s *Session) use(sql string, run func(*pgx.Conn) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn == nil || s.conn.IsClosed() {
		conn, err := pgx.Connect(s.t.Context(), s.URL)
		if err != nil {
			return err
		}
		s.conn = conn
		s.t.Cleanup(func() { _ = conn.Close(context.Background()) })
		if s.stale {
			if _, err := conn.Exec(s.t.Context(), "SET cindex.allow_stale = on"); err != nil {
				return err
			}
		}
	}
	if err := run(s.conn); err != nil {
		return fmt.Errorf("%s\n%w", sql, err)
	}
	return nil
}

func spell(conn *pgx.Conn, row pgx.CollectableRow) (string, error) {
	var values []string
	for i, raw := range row.RawValues() {
		switch {
		case raw == nil:
			values = append(values, "NULL")
		case row.FieldDescriptions()[i].DataTypeOID == pgtype.TimestamptzOID:
			var at time.Time
			if err := conn.TypeMap().Scan(pgtype.TimestamptzOID, pgtype.TextFormatCode, raw, &at); err != nil {
				return "", err
			}
			values = append(values, at.UTC().Format(time.RFC3339Nano))
		default:
			values = append(values, string(raw))
		}
	}
	return strings.Join(values, "|"), nil
}
