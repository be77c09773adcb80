package views_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const tagsByOffset = `name = "by_offset"
source = "sql"
version = 2
per = ["tag", "at"]
inputs = { orders = ["tags", "_offset"] }
key = []
sql = 'SELECT count(*) AS n FROM orders'

[columns]
n = "bigint"
`

// The planner may look a group up by its list, and that must not read every row that has the element.
func TestTheDatabaseIndexOfAListFindsOneGroup(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	var ledger []harness.Transaction
	for offset := range int64(300) {
		ledger = append(ledger, harness.Tx(offset+1, harness.Create("app:Main:Order", fmt.Sprint(offset), `{"trader": "alice", "price": "1", "tags": ["busy"]}`)))
	}
	p.Ingest(ledger...)
	p.Install(modelFile(t, "orders"), tagsByOffset)
	p.Refresh()
	p.Exec(`SELECT cindex_internal.drop_relation('INDEX', indexname::regclass) FROM (
		SELECT 'cindex_internal.' || indexname FROM pg_indexes WHERE indexdef ~ 'btree.*hashint8extended') AS scalar (indexname); SET enable_seqscan = off`)
	size := p.Value("SELECT oid::regproc::text FROM pg_proc WHERE proname ~ '^by_offset_.*_size$'")
	plan := strings.Join(p.Rows("EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) SELECT * FROM "+size+"('busy', 7)"), "\n")
	if !regexp.MustCompile(`Bitmap Index Scan .*rows=1[ .].*\n.*list_hashes`).MatchString(plan) {
		t.Errorf("want one row from the list's database index:\n%s", plan)
	}
}

func TestLoggingATotalReadsOnlyItsLastEvent(t *testing.T) {
	p := start(t)
	for offset := range int64(40) {
		commit(p, 10+offset, fill("alice", 1, "1"))
	}
	group := p.Value("SELECT DISTINCT encode(substr(key, 1, length(key) - 1), 'hex') FROM cindex_internal.changes GROUP BY key HAVING count(*) >= 40")
	p.Exec("BEGIN; SET LOCAL enable_seqscan = off")
	defer p.Exec("ROLLBACK")
	const read = "SELECT pg_stat_get_xact_tuples_returned('cindex_internal.changes_key'::regclass)"
	before := p.Value(read)
	p.Exec(`SELECT cindex_internal.log_rows(f, r, ARRAY[decode($1, 'hex')])
		FROM cindex_internal.feeds AS f JOIN cindex_internal.readable AS r ON (r.generation, r.id) = (f.generation, f.behind) WHERE f.index_name = 'volumes'`, group)
	p.Expect(read+" - "+before+" BETWEEN 1 AND 4", "t")
}
