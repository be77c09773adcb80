package bench

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	pageSize = 100
	// strideSize is the largest page that the API gives.
	strideSize = 1000
)

// listing is one order of some of the wide index's rows.
type listing struct {
	name       string
	party      string
	key        []string
	descending bool
}

// pager reads one index both over HTTP and through pgx.
type pager struct {
	t      *testing.T
	p      *harness.Project
	server *harness.Server
	conn   *pgx.Conn
}

// pages times the first and the last page of each listing: over HTTP to the last byte,
// and as a prepared keyset query on the view, with each value decoded by pgx.
func pages(t *testing.T, results *table) {
	p := caughtUp(t, wideFilter)
	multiply(p, "wide", *records)
	g := pager{t: t, p: p, server: p.Serve(), conn: connect(t, p)}
	defer client.CloseIdleConnections()
	party := p.Value("SELECT sender FROM cindex.wide GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1")
	order := []string{"_offset", "_node_id"}
	for _, l := range []listing{{key: order, name: "by offset"}, {key: order, name: "of a party", party: party},
		{key: append([]string{"at"}, order...), name: "by time"}} {
		for _, direction := range []string{"ascending", "descending"} {
			l.descending = direction == "descending"
			first, last := g.contenders(l, "", ""), g.contenders(l, g.lastCursor(l), g.lastCondition(l))
			times := interleave(min(max(*records/1000, 20), 200)**rounds, first[0], first[1], last[0], last[1])
			name := l.name + ", " + direction + ": "
			results.milliseconds(name+"HTTP", times[0].median(), target{})
			results.milliseconds(name+"HTTP, p95 of the slower end", max(times[0].p95(), times[2].p95()), under(20))
			results.figure(name+"HTTP / pgx, at the worse end", max(times[0].over(times[1]), times[2].over(times[3])), "x", atMost(2))
			results.ratio(name+"last page / first", times[2], times[0], atMost(1.2))
		}
	}
}

func (l listing) request(limit int, more string) string {
	sort := l.key[0]
	if l.descending {
		sort = "-" + sort
	}
	if l.party != "" {
		more += fmt.Sprintf(`, "filter": {"sender": %q}`, l.party)
	}
	return fmt.Sprintf(`{"limit": %d, "sort": [%q]%s}`, limit, sort, more)
}

func (l listing) rows() string {
	if l.party == "" {
		return " FROM cindex.wide WHERE true"
	}
	return " FROM cindex.wide WHERE sender = " + literal(l.party)
}

func (l listing) orderBy(descending bool) string {
	if descending {
		return " ORDER BY " + strings.Join(l.key, " DESC, ") + " DESC"
	}
	return " ORDER BY " + strings.Join(l.key, ", ")
}

// lastCursor pages to just before the last page, as a client has to.
func (g pager) lastCursor(l listing) (after string) {
	count, err := strconv.Atoi(g.p.Value("SELECT count(*)" + l.rows()))
	must(g.t, err)
	for left := count - pageSize; left > 0; left -= strideSize {
		page := g.server.Query("wide", l.request(min(left, strideSize), `, "fields": ["_offset"]`+after))
		after = fmt.Sprintf(`, "after": %q`, *page.Next)
	}
	return after
}

func (g pager) lastCondition(l listing) string {
	key, beyond := strings.Join(l.key, ", "), ">"
	if l.descending {
		beyond = "<"
	}
	before := g.p.Value(fmt.Sprintf("SELECT %s%s%s OFFSET %d LIMIT 1", key, l.rows(), l.orderBy(!l.descending), pageSize))
	return fmt.Sprintf(" AND (%s) %s ('%s')", key, beyond, strings.ReplaceAll(before, "|", "', '"))
}

// contenders returns the two ways to read a page, having checked that they give the same rows.
func (g pager) contenders(l listing, after, condition string) [2]func() time.Duration {
	request := l.request(pageSize, after)
	rest := fmt.Sprintf("%s%s%s LIMIT %d", l.rows(), condition, l.orderBy(l.descending), pageSize)
	var got []string
	for _, document := range g.server.Query("wide", request).Documents {
		got = append(got, fmt.Sprintf("%s|%s|%s", document["_offset"].(json.Number), document["_node_id"].(json.Number), document["change"]))
	}
	if want := g.p.Rows("SELECT _offset, _node_id, change" + rest); len(got) != pageSize || !slices.Equal(got, want) {
		g.t.Fatalf("%s gave\n%q\nand SQL gave\n%q", request, got, want)
	}
	overHTTP := func() {
		_, err := post(g.server, "wide", request)
		must(g.t, err)
	}
	throughPgx := func() {
		rows, err := g.conn.Query(g.t.Context(), "SELECT *"+rest)
		must(g.t, err)
		_, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) ([]any, error) { return row.Values() })
		must(g.t, err)
	}
	return [2]func() time.Duration{func() time.Duration { return timed(overHTTP) }, func() time.Duration { return timed(throughPgx) }}
}
