package bench

import (
	"fmt"
	"testing"
)

// diskLedger is the size for which the target is set. On a smaller ledger the catalog's own tables weigh more.
const diskLedger = 400000

// disk gives the bytes of every table and database index in cindex's schemas, for each row of the holdings example.
func disk(t *testing.T, results *table) {
	size := min(*records, diskLedger)
	p := sharedLedger(t, size, lifecycleFilter)
	reinstall(p)
	p.Refresh()
	var rows, tables, indexes float64
	_, err := fmt.Sscanf(p.Value(`SELECT (SELECT count(*) FROM cindex.holdings), sum(pg_table_size(oid)), sum(pg_indexes_size(oid))
		FROM pg_class WHERE relkind = 'r' AND starts_with(relnamespace::regnamespace::text, 'cindex')`), "%f|%f|%f", &rows, &tables, &indexes)
	must(t, err)
	var goal target
	if size == diskLedger {
		goal = atMost(1000)
	}
	results.figure(fmt.Sprintf("holdings of %d records", size), rows/1000, "thousand", target{})
	results.figure("tables, for each row", tables/rows, "bytes", target{})
	results.figure("database indexes, for each row", indexes/rows, "bytes", target{})
	results.figure("both", (tables+indexes)/rows, "bytes", goal)
}
