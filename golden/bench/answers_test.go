package bench

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// export writes five times as many rows as the ledger has records, up to a million, to a file: with the command, and with COPY of the view.
func export(t *testing.T, results *table) {
	p := caughtUp(t, wideFilter)
	multiply(p, "wide", min(5**records, 1_000_000))
	conn, path := connect(t, p), filepath.Join(p.Dir, "rows")
	var peak float64
	exported := func(format string) func() time.Duration {
		return func() time.Duration {
			took, megabytes := command(t, p, "export", "wide", "--format", format, "--output", path)
			peak = max(peak, megabytes)
			return took
		}
	}
	copied := func() time.Duration {
		return timed(func() {
			file, err := os.Create(path)
			must(t, err)
			out := bufio.NewWriterSize(file, 64<<10)
			_, err = conn.PgConn().CopyTo(t.Context(), out, "COPY (SELECT * FROM cindex.wide) TO STDOUT (FORMAT csv, HEADER)")
			must(t, errors.Join(err, out.Flush(), file.Sync(), file.Close()))
		})
	}
	times := interleave(*rounds, copied, exported("csv"), exported("ndjson"))
	results.figure("rows", float64(p.Status("wide").Documents)/1000, "thousand", target{})
	results.seconds("COPY", times[0])
	results.ratio("CSV / COPY", times[1], times[0], atMost(2))
	results.ratio("NDJSON / COPY", times[2], times[0], atMost(2))
	results.figure("peak resident memory", peak, "MB", under(100))
}

// totals asks for sums over HTTP, and with the same SQL on the view through pgx.
func totals(t *testing.T, results *table) {
	p := caughtUp(t, wideFilter)
	multiply(p, "wide", *records)
	server, conn := p.Serve(), connect(t, p)
	defer client.CloseIdleConnections()
	for _, c := range []struct{ name, request, sql string }{
		{"of everything", `{"values": {"total": "sum(change)"}}`, "SELECT sum(change) FROM cindex.wide"},
		{"by party", `{"group_by": ["sender"], "values": {"total": "sum(change)"}}`, "SELECT sum(change) FROM cindex.wide GROUP BY sender ORDER BY sender LIMIT 100"},
	} {
		var got []string
		for _, group := range server.Query("wide", c.request).Documents {
			got = append(got, fmt.Sprint(group["total"]))
		}
		if want := p.Rows(c.sql); !slices.Equal(got, want) {
			t.Fatalf("%s gave %q, and SQL %q", c.request, got, want)
		}
		times := interleave(5**rounds, timedPost(t, server, "/query/wide", c.request), func() time.Duration {
			return timed(func() {
				rows, _ := conn.Query(t.Context(), c.sql) // CollectRows reports the error.
				_, err := pgx.CollectRows(rows, pgx.RowToMap)
				must(t, err)
			})
		})
		results.milliseconds(c.name+": HTTP", times[0].median(), target{})
		results.ratio(c.name+": HTTP / pgx", times[0], times[1], atMost(1.5))
	}
}
