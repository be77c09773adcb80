package upgrade_test

import (
	"slices"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// describeStore lists the version, routines, types and columns of the store on the search path.
// It leaves out partitions, and what an upgrade keeps for users' objects.
const describeStore = `
	SELECT 'version ' || format FROM __cindex_store
	UNION ALL
	SELECT replace(pg_get_functiondef(oid), current_schema() || '.', '') FROM pg_proc
	WHERE pronamespace = current_schema()::regnamespace AND proname !~ '^__before_'
	UNION ALL
	SELECT concat_ws(' ', relname, attname, format_type(atttypid, atttypmod)) FROM pg_class AS c JOIN pg_attribute ON attrelid = c.oid
	WHERE relnamespace = current_schema()::regnamespace AND NOT relispartition AND attnum > 0 AND NOT attisdropped
	  AND relname !~ '^__before_'
	ORDER BY 1`

func TestIngestUpgradesBothStores(t *testing.T) {
	eachCase(t, "*/history", func(s *site, transcript []step) {
		const types = "SELECT 'ledger.contract'::regtype::oid, 'cindex_scan.contract'::regtype::oid"
		before := s.Admin.Value(types)
		for _, action := range []string{"migrate", "ingest", "scan"} {
			s.take(transcript[slices.IndexFunc(transcript, func(next step) bool { return next.Do == action })])
		}
		s.Admin.Expect(types, before)

		s.WriteFile("one.jsonl", transactions("a", 1, 1)[0])
		s.succeed("ingest", "file", "one.jsonl", "--pqs-schema", "fresh")
		s.Admin.Exec("SET search_path = fresh")
		fresh := s.Admin.Rows(describeStore)
		for _, schema := range []string{harness.Schema, "cindex_scan"} {
			s.Admin.Exec("SET search_path = " + schema)
			s.Admin.Expect(describeStore, fresh...)
		}

		s.Exec("UPDATE fresh.__cindex_store SET format = format + 1")
		s.expectRefusals([]string{"ingest file one.jsonl --pqs-schema fresh", "ingest synthetic --pqs-schema fresh"}, "upgrade cindex")
	})
}
