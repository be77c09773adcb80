package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/cindex-project/cindex/runtime"
)

// eventHistory times a page of history that begins at a random offset, on an index with at least *records events.
func eventHistory(t *testing.T, results *table) {
	p := caughtUp(t, lifecycleFilter)
	multiply(p, "holdings", *records*6/10) // Most rows give two events.
	// The copies lie at offsets below zero, where no feed begins.
	shift := p.Value("SELECT 1 - min(_created_at_offset) FROM cindex.holdings")
	p.Exec(fmt.Sprintf("UPDATE %s SET _offset = _offset + %s, _created_at_offset = _created_at_offset + %[2]s, _archived_at_offset = _archived_at_offset + %[2]s",
		p.Value("SELECT cindex_internal.object_of(g, 'table') FROM cindex_internal.generations AS g WHERE index_name = 'holdings'"), shift))
	_, err := p.Database().Subscriptions(t.Context(), []runtime.Subscription{{Name: "holdings", Indexes: []string{"holdings"}}}, true)
	must(t, err)
	p.Refresh()
	p.Exec(`UPDATE cindex_internal.generations SET "offset" = "offset" + ` + shift)
	p.Admin.Exec("VACUUM ANALYZE")
	last, err := strconv.ParseInt(p.Value("SELECT max(_offset) FROM cindex.holdings"), 10, 64)
	must(t, err)
	party := p.Value("SELECT unnest(_readers) FROM cindex.holdings GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1")
	total := p.Value("SELECT count(*) FILTER (WHERE NOT _divulged_only) + count(_archived_at_offset) FROM cindex.holdings")
	open, scoped, random := p.Serve(), p.ServeAuth().As(party), rand.New(rand.NewPCG(1, 1))
	for i, who := range []string{"every party", "a frequent party"} {
		server := open
		if i > 0 {
			server = scoped
		}
		times := interleave(100**rounds, func() time.Duration {
			return timed(func() {
				body := []byte(server.Get(fmt.Sprintf("/v1/events?index=holdings&limit=100&from_offset=%d", random.Int64N(last/2))).Body)
				if n := bytes.Count(body, []byte(`"kind":`)); n != 100 {
					t.Fatalf("a page has %d events: %.300s", n, body)
				}
			})
		})[0]
		name := fmt.Sprintf("100 of %s events, %s", total, who)
		results.milliseconds(name, times.median(), target{})
		results.milliseconds(name+", p95", times.p95(), under(50))
	}
}
