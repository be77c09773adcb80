package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestInheritedSettingsChangeNoResult(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string][]string{
		"replica": {"session_replication_role = replica"},
		"parsing": {
			"array_nulls = off", "standard_conforming_strings = off", "transform_null_equals = on", "backslash_quote = off", "quote_all_identifiers = on",
			"DateStyle = 'SQL, DMY'", "IntervalStyle = sql_standard", "TimeZone = 'Asia/Kathmandu'", "bytea_output = escape", "extra_float_digits = -15",
			"check_function_bodies = off", "default_transaction_isolation = serializable", "search_path = ''", "row_security = off",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t)
			for _, setting := range settings {
				p.Admin.Exec("ALTER DATABASE " + p.Admin.Value("SELECT quote_ident(current_database())") + " SET " + setting)
			}
			p.Ingest(paidLedger...)
			change := func(columns string) {
				p.WriteFilters(pays("", columns+paid), contracts("ious", "active", "", heldTotals))
				p.Run("compile", "filters", "migrations")
				p.Run("migrate", "migrations")
				p.Run("refresh")
				p.Run("verify")
			}
			change("")
			p.Owner.Exec("SELECT " + harness.Schema + ".prune_archived_to_offset(30)")
			change(offsetLine)
			p.Run("drop", "pays", "--retired")
			p.Expect(allPaid, wholePaid...)
			p.Expect(balance, "48")
			p.Expect("SELECT _offset, cardinality(_readers) > 0, array_position(_readers, NULL) FROM cindex.pays WHERE _offset = 20", "20|t|NULL")
			p.Expect("SELECT count(*) FROM cindex_internal.audiences WHERE generation NOT IN (SELECT id FROM cindex_internal.generations)", "0")
		})
	}
}
