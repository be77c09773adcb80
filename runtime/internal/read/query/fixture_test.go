package query

import (
	"context"
	_ "embed"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/golden/pgtest"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/migrate"
	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/pg"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

//go:embed testdata/catch_up.sql
var catchUpSQL string

// Each of these returns a reader of the test's own copy of a database.
var (
	notes  = fixture("notes", 20000)
	ledger = fixture("ledger", 12000)
	crowd  = fixture("crowd", 20000)
)

// fixture installs the filters of a folder of testdata, and fills their indexes with its rows.sql.
// There, an index's name in braces stands for its view of all rows, which a rule makes take them.
func fixture(folder string, rows int) func(testing.TB) *Reader {
	template := &pgtest.Template{Prepare: func(t testing.TB) string {
		name, migrations := pgtest.Empty.Copy(t), t.TempDir()
		filters, err := grammar.Load(filepath.Join("testdata", folder))
		check(t, err)
		plan, err := compiler.Compile(filters)
		check(t, err)
		_, err = migrate.Append(migrations, plan.Indexes, compiler.Recompile)
		check(t, err)
		connect := func(ctx context.Context) (*pgx.Conn, error) { return pg.Connect(ctx, pgtest.URL(t, name)) }
		_, err = migrate.Apply(t.Context(), migrations, migrate.ApplyOptions{Connect: connect})
		check(t, err)
		words, rules := []string{"{rows}", strconv.Itoa(rows)}, ""
		for _, index := range plan.Indexes {
			all := internalName(index.Entry.Objects.All)
			words = append(words, "{"+index.Entry.Name+"}", all)
			rules += "CREATE RULE store AS ON INSERT TO " + all + " DO INSTEAD " + strings.ReplaceAll(index.Entry.Packing, "given.", "new.") + ";\n"
		}
		fill, err := os.ReadFile(filepath.Join("testdata", folder, "rows.sql"))
		check(t, err)
		_, err = pgtest.Connect(t, pgtest.URL(t, name)).Exec(t.Context(), strings.NewReplacer(words...).Replace(rules+string(fill)+catchUpSQL))
		check(t, err)
		return name
	}}
	return func(t testing.TB) *Reader {
		pool, err := pg.Pool(t.Context(), pgtest.URL(t, template.Copy(t)))
		check(t, err)
		t.Cleanup(pool.Close)
		return NewReader(pool, slog.New(slog.DiscardHandler), time.Hour)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parsed(t testing.TB, body string) Request {
	request, err := Parse([]byte(body))
	check(t, err)
	return request
}

func indexOf(t testing.TB, reader *Reader, name string) *catalog.Index {
	index, err := reader.catalog.Lookup(t.Context(), name)
	check(t, err)
	return index
}

func execute(t testing.TB, reader *Reader, sql string) {
	t.Helper()
	_, err := reader.pool.Exec(t.Context(), sql)
	check(t, err)
}
