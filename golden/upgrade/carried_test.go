package upgrade_test

import (
	"strings"
	"testing"
)

// The release carried the rows of `changed` up to offset 180 into a version with the new column serial.
func TestAFilterOnAColumnThatReleasedRowsLackIsMarked(t *testing.T) {
	eachCase(t, "1/history", func(s *site, _ []step) {
		s.migrate("", nil)
		s.serve("", nil)
		for column, from := range map[string]string{"serial": "181", "owner": "null"} {
			body := s.client(bank).Post("/query/changed", `{"filter": {"`+column+`": {"$exists": true}}, "limit": 1}`).Body
			if !strings.Contains(body, `"history_from":`+from+",") {
				s.t.Errorf("a filter on %s should cover history from %s: %s", column, from, body)
			}
		}
	})
}

// No recorded index has both carried rows and a rollup that counts them. So this makes `payments` look
// as it does when it has carried rows without a fee, some have expired, and its earlier version is dropped.
func TestASumOverReleasedRowsThatLackItsColumnIsNull(t *testing.T) {
	eachCase(t, "1/history", func(s *site, _ []step) {
		const (
			totals  = "SELECT payer, at, payments, fees FROM cindex.fees_per_hour ORDER BY 1, 2"
			unknown = "SELECT payer, at FROM cindex.fees_per_hour WHERE fees IS NULL ORDER BY 1, 2"
		)
		owner := s.session(indexer)
		rows := "cindex_internal." + owner.Value("UPDATE cindex_internal.generations SET tolerated = 200, inherited = 200 WHERE index_name = 'payments' RETURNING definition")
		parts := "cindex_internal." + owner.Value("SELECT id FROM cindex_internal.rollups WHERE name = 'fees_per_hour'")
		owner.Exec("UPDATE " + rows + " SET fee = NULL WHERE _offset <= 200")
		owner.Exec("UPDATE " + parts + " SET _count_1 = _count_1 - 1 WHERE _base AND at = (SELECT min(at) FROM " + parts + ")")
		lacking := "SELECT DISTINCT payer, at FROM " + parts + " WHERE _count_1 < _rows"
		wantUnknown := owner.Rows(lacking + " ORDER BY 1, 2")
		want := owner.Rows(strings.Replace(totals, "fees FROM", "CASE WHEN (payer, at) NOT IN ("+lacking+") THEN fees END FROM", 1))
		if served := owner.Rows(unknown); len(served) >= len(wantUnknown) || len(wantUnknown) >= len(want) {
			s.t.Fatalf("want a partial sum and a whole one: of %d groups, %d lack a fee and %d are null", len(want), len(wantUnknown), len(served))
		}

		s.migrate("", nil)
		owner.Expect(totals, want...)
	})
}
