package query

import (
	"testing"

	"github.com/cindex-project/cindex/golden/pgtest"
)

// The views undo the table's layout, and must not keep plain SQL from the database indexes that pages use.
func TestPlainSQLUsesDatabaseIndexes(t *testing.T) {
	reader := crowd(t)
	pgtest.Exec(t, "DROP ROLE IF EXISTS few", "CREATE ROLE few")
	execute(t, reader, "SELECT cindex_internal.add_party_role('few', NULL, '{few}', false)")
	var id string
	check(t, reader.pool.QueryRow(t.Context(), "SELECT _contract_id FROM cindex.crowd WHERE _offset = 15001").Scan(&id))
	for sql, most := range map[string]int{
		"SELECT * FROM cindex.crowd WHERE _contract_id = '" + id + "'":                                                1,
		"SELECT * FROM cindex.crowd AS a JOIN cindex.crowd AS b ON b._contract_id = a.parent WHERE a._offset = 15001": 2,
		"SELECT * FROM cindex.crowd ORDER BY _offset, _node_id LIMIT 10":                                              10,
		"SELECT * FROM cindex.crowd ORDER BY _offset DESC, _node_id DESC LIMIT 10":                                    10,
		"SELECT * FROM few.crowd ORDER BY _offset, _node_id LIMIT 10":                                                 20,
	} {
		var plans []struct{ Plan planNode }
		check(t, reader.pool.QueryRow(t.Context(), "EXPLAIN (ANALYZE, FORMAT JSON) "+sql).Scan(&plans))
		if read := plans[0].Plan.of("crowd").rows; read < 1 || read > most {
			t.Errorf("%s read %d rows", sql, read)
		}
	}
}
