package store

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/cindex-project/cindex/golden/pgtest"
	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// fixture is a store in the schema pqs, and a reader's connection to it.
type fixture struct {
	*testing.T
	url   string
	store *Store
	conn  *pgx.Conn
}

func newFixture(t *testing.T, dialect string) *fixture {
	t.Helper()
	f := &fixture{T: t, url: pgtest.Database(t)}
	var err error
	if f.store, err = Open(t.Context(), f.url, Options{Schema: "pqs", Dialect: dialect}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.store.Close)
	f.conn = f.connect()
	return f
}

// loaded returns a store that holds the story.
func loaded(t *testing.T) *fixture {
	f := newFixture(t, "")
	f.load(WriteOptions{}, story...)
	return f
}

func (f *fixture) connect() *pgx.Conn {
	return pgtest.Connect(f, f.url+"&search_path=pqs&bytea_output=hex&timezone=America/St_Johns")
}

func (f *fixture) write(options WriteOptions, lines ...string) (Result, error) {
	return f.store.NewWriter(options).Write(f.Context(), ledger.Read(strings.NewReader(strings.Join(lines, "\n")), "test.jsonl"))
}

func (f *fixture) load(options WriteOptions, lines ...string) Result {
	f.Helper()
	result, err := f.write(options, lines...)
	if err != nil {
		f.Fatal(err)
	}
	return result
}

// ask runs statements and renders the last one's rows, or the error.
func ask(f *fixture, conn *pgx.Conn, sql string) string {
	results, err := conn.PgConn().Exec(f.Context(), sql).ReadAll()
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code + " " + failure.Message
	} else if err != nil {
		return err.Error()
	}
	var rows []string
	for _, row := range results[len(results)-1].Rows {
		var cells []string
		for _, cell := range row {
			if cell == nil {
				cell = []byte("NULL")
			}
			cells = append(cells, string(cell))
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return strings.Join(rows, " ")
}

// expect runs a script whose lines are "SQL => answer", or SQL that returns nothing.
func (f *fixture) expect(script string) {
	f.Helper()
	for line := range strings.Lines(strings.TrimSpace(script)) {
		sql, want, _ := strings.Cut(line, " =>")
		if got, want := ask(f, f.conn, sql), strings.TrimSpace(want); got != want {
			f.Errorf("%s\n got: %s\nwant: %s", strings.TrimSpace(sql), got, want)
		}
	}
}

func (f *fixture) expectError(err error, want string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		f.Errorf("error = %v, want one with %q", err, want)
	}
}

func line(offset int, events ...string) string {
	for i, event := range events {
		events[i] = fmt.Sprintf(`{"node_id":%d,"package_version":"1.0.0","package_id":"p1",%s}`, i, event)
	}
	return fmt.Sprintf(`{"offset":%d,"transaction_id":"t%[1]d","effective_at":"2026-09-01T00:%02d:00.123999Z","events":[%s]}`,
		offset, offset%60, strings.Join(events, ","))
}

func coin(id, witness string) string {
	return fmt.Sprintf(`"type":"created","contract_id":%q,"template_fqn":"app:Main:Coin","payload":{"n":1.10},`+
		`"contract_key":"k","contract_key_hash":"qw==","signatories":["alice"],"observers":["alice"],"witnesses":[%q],`+
		`"interface_views":[{"interface_fqn":"v1:V1:Holding","view":{"v":1}},{"interface_fqn":"v2:V2:Holding","view":null}]`, id, witness)
}

func exercise(id, template, choice string, consuming bool) string {
	return fmt.Sprintf(`"type":"exercised","contract_id":%q,"template_fqn":%q,"choice":%q,"consuming":%t,"argument":{},"result":null`,
		id, template, choice, consuming)
}

func spend(id string) string { return exercise(id, "app:Main:Coin", "Archive", true) }

// story is a synthetic ledger. Coin a lives throughout, b and c are spent, w is
// only witnessed, and t is created and spent in one transaction.
var story = []string{
	line(10, coin("a", "alice"), coin("b", "alice")),
	line(20, coin("w", "bob"), coin("t", "alice"), spend("t")),
	line(30, exercise("rules", "app:Main:Rules", "Pay", false), spend("b"), spend("unseen"), coin("c", "alice")),
	line(40, exercise("c", "app:Main:Coin", "Move", true)+`,"interface_fqn":"v1:V1:Holding"`),
	line(50, coin("d", "alice")),
}
