package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestAnOldSnapshotHoldsUpNeitherASwapNorRetention(t *testing.T) {
	p := refreshed(t, pays("", ""), contracts("ious", "active", "", ""))
	p.Install(pays(keepLast, offsetLine))
	p.Another().Exec("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	p.Follow(runtime.RefreshOptions{})
	p.Await("SELECT count(*) FROM cindex_internal.generations WHERE phase = 'building'", "0")
	p.Ingest(harness.Tx(60, payFor("e", "alice", "16")))
	p.Await("SELECT note FROM cindex.pays ORDER BY 1", "50", "60")
}

func TestALongValueUnderAReaderStopsOnlyItsOwnIndex(t *testing.T) {
	p := refreshed(t, pays("", ""), contracts("ious", "active", "", ""))
	reader := p.Another()
	reader.Exec("BEGIN; SELECT FROM cindex.pays")
	p.Ingest(harness.Tx(60, payFor("e", longParty, "16")))
	refreshFails(t, p, "pays (failed)", "an open transaction")
	p.Expect(positions, "ious|live|60", "pays|failed|50")
	reader.Exec("COMMIT")
	p.Refresh()
	p.Expect(positions, "ious|live|60", "pays|live|60")
}

func TestVerifyGivesWayToPQSsWriter(t *testing.T) {
	p := refreshed(t, contracts("ious", "active", "", ""))
	// This stands for a long run: verify has read PQS, and cannot go on while another session holds lock 7.
	p.Exec(`ALTER FUNCTION cindex_internal.known_names RENAME TO real_known_names;
		CREATE FUNCTION cindex_internal.known_names(records text, names text[]) RETURNS text[] LANGUAGE plpgsql AS $$
		BEGIN
			names := cindex_internal.real_known_names(records, names);
			WHILE NOT pg_try_advisory_xact_lock(7) LOOP PERFORM pg_sleep(0.05); END LOOP;
			RETURN names;
		END $$`)
	p.Admin.Exec("SELECT pg_advisory_lock(7)")
	verify := p.Start("verify")
	p.Admin.Await("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'", "1")
	p.Owner.Exec("SET lock_timeout = '30s'; SELECT __register_type('app:Main:New', 'template')")
	p.Admin.Exec("SELECT pg_advisory_unlock(7)")
	if outcome := verify.Wait(); outcome.Code != 0 {
		t.Error(outcome)
	}
}

func TestARebuildGetsItsDatabaseIndexesWithoutLockingTheTableThatServes(t *testing.T) {
	p := refreshed(t, contracts("ious", "active", "", ""))
	must(t, p.Database().Rebuild(t.Context(), "ious"))
	p.Exec("SELECT cindex_internal.advance(NULL, 'pqs', ARRAY[2], 50, true, false)")
	p.Expect("SELECT statement FROM cindex_internal.next_indexes(NULL, true)")
	p.Expect("SELECT count(DISTINCT n), min(n) > 0 FROM cindex_internal.generations AS g, LATERAL (SELECT count(*) FROM cindex_internal.built_indexes(g)) AS b (n)", "1|t")
}
