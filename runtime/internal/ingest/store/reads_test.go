package store

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestBoundsAndNames(t *testing.T) {
	loaded(t).expect(`
		SELECT contract_id FROM creates('Coin', 20, 30) ORDER BY 1 => c t w
		SELECT contract_id FROM creates('Main:Coin', 21, 49) => c
		SELECT contract_id FROM creates('app:Main:Coin', 30, 20) =>
		SELECT contract_id FROM creates('Coin', 21, 29) =>
		SELECT contract_id FROM creates('Coin', NULL, 50) =>
		SELECT contract_id FROM creates('Coin', 10, NULL) =>
		SELECT count(*) FROM creates() => 12
		SELECT * FROM creates('Coin', 51, 50) => P0001 Offset 51 is after the latest known offset 50
		SELECT * FROM archives('Coin', 10, 9) => P0001 Offset 9 is before the oldest known offset 10
		SELECT * FROM creates('coin') => P0001 Identifier not found: coin
		SELECT * FROM creates('Holding') => P0001 Ambiguous identifier: Holding
		SELECT * FROM exercises('Archive') => P0001 Ambiguous identifier: Archive
		SELECT * FROM exercises('Coin') => P0001 Identifier not found: Coin
		SELECT * FROM exercises('app:Main:Pay') => P0001 Identifier not found: app:Main:Pay
		SELECT count(*) FROM exercises('Pay'), exercises('Rules:Pay') b, exercises('Main:Rules:Pay') c, exercises('app:Main:Rules:Pay') d => 1
		SELECT count(*) FROM exercises('Rules:Archive') => 0
		SELECT 1 FROM creates('Nope') WHERE false => P0001 Identifier not found: Nope
		SELECT 1 UNION ALL SELECT 1 FROM creates('Nope') WHERE false => P0001 Identifier not found: Nope
		SELECT 1 FROM exercises('Nope', NULL, NULL) LIMIT 0 => P0001 Identifier not found: Nope
		SELECT 1 FROM creates() WHERE payload_type = 'view' => 22P02 invalid input value for enum __payload_type: "view"
		SELECT validate_offset_exists(15) => 15
		SELECT validate_offset_exists(9) => P0001 Illegal offset 9 is outside lower bounds of contiguous history
		SELECT set_latest(51) => P0001 Illegal offset 51 is beyond upper bounds of contiguous history`)
}

func TestWhatRowsContain(t *testing.T) {
	loaded(t).expect(`
		SELECT relname, relnatts FROM pg_class WHERE relname IN ('contract', 'exercise', 'transactions') ORDER BY 1 => contract|27 exercise|21 transactions|8
		SELECT count(*) FROM pg_type WHERE typname = '__event_type' => 0
		SELECT contract_id, life_ix, divulged_only FROM creates('Coin', 10, 20) ORDER BY 1 => a|[1,)|f b|[1,3)|f t|empty|t w|[2,)|t
		SELECT contract_id FROM active('Coin') ORDER BY 1 => a d
		SELECT contract_id FROM active('V1:Holding', 39) ORDER BY 1 => a c
		SELECT contract_id, witnesses FROM archives('Coin') ORDER BY 1 => b|{} c|{} t|{}
		SELECT payload, contract_key, contract_key_hash, metadata, creation_package_id FROM lookup_contract('a') ORDER BY payload_type => {"n": 1.10}|"k"|\xab|NULL|p1 {"v": 1}|NULL|\xab|NULL|p1
		SELECT count(DISTINCT (create_event_pk, create_event_id)) FROM lookup_contract('a') => 1
		SELECT contract_id FROM creates('Coin', 10, 10) ORDER BY create_event_pk => b a
		SELECT to_jsonb(c) -> 'created_effective_at', to_jsonb(c) -> 'archive_event_id' FROM lookup_contract('b', 'Coin') c => "2026-08-31T21:40:00.123-02:30"|{"offset": 30, "node_id": 1}
		SELECT exercise_event_id, stakeholders(e) FROM lookup_exercises('b') e => (30,1)|{alice}
		SELECT signatories, observers, result FROM exercises('Pay') => NULL|NULL|null
		SELECT choice_fqn, template_fqn, package_name, signatories FROM exercises('Move') => v1:V1:Holding:Move|v1:V1:Holding|app|{alice}
		SELECT * FROM summary_creates(10, 10) ORDER BY 1 => app:Main:Coin|template|2 v1:V1:Holding|interface|2
		SELECT count FROM summary_archives(30, 50) => 2 2
		SELECT count FROM summary_transients(30, 50) => 1 1
		SELECT count FROM summary_active(10) => 2 2
		SELECT choice, consuming, count FROM summary_exercises() ORDER BY 1 => Archive|t|3 Move|t|1 Pay|f|1
		SELECT creates, archives FROM summary_updates(40, 40) => 0|1 0|1
		SELECT nearest_offset(timestamptz '2026-09-01 00:35Z'), nearest_offset(interval '1000 years') => 30|NULL
		CALL create_index_for_contract('n', 'Coin', '(payload->>''n'')', 'hash')
		SELECT count(*) FROM pg_indexes WHERE indexdef LIKE '%hash%payload%' => 1`)
}

func TestSessionSettingsAndSearchPath(t *testing.T) {
	loaded(t).expect(`
		SELECT set_oldest(20), set_latest(30) => 20|30
		SELECT "offset" FROM transactions ORDER BY 1 => 20 30
		SELECT * FROM oldest_checkpoint(), latest_checkpoint() => 10|1|50|5
		SELECT * FROM creates('Coin', 20, 40) => P0001 Offset 40 is after the latest known offset 30
		SELECT set_oldest(NULL), set_latest(NULL) => NULL|NULL
		SELECT oldest_offset(), latest_offset() => 10|50
		SET search_path = public
		SELECT * FROM pqs.creates('Coin', 10, 50) => 42883 function __contracts(text) does not exist
		SELECT * FROM pqs.transactions => 42883 function oldest_checkpoint() does not exist`)
}

func TestReaderNeedsOnlyTheDocumentedGrants(t *testing.T) {
	loaded(t).expect(`
		CREATE ROLE reader; GRANT USAGE ON SCHEMA pqs TO reader
		SET ROLE reader; SELECT latest_offset() => 42501 permission denied for table __watermark
		GRANT SELECT ON __contracts, __exercises, __contract_tpe, __exercise_tpe, __transactions, __events, __packages, __watermark, __pruning_metadata, transactions TO reader
		SET ROLE reader
		SELECT (SELECT count(*) FROM archives('Coin')), (SELECT count(*) FROM exercises('Pay')), count(*) FROM transactions => 3|1|5
		SELECT reset_to_offset(10) => 42501 permission denied for table __cindex_store`)
}

func TestNamesPrunePartitions(t *testing.T) {
	f := loaded(t)
	partition := regexp.MustCompile(`on (__contracts|__exercises)_\d+ `)
	for call, want := range map[string]int{
		"creates('Coin', 10, 30)": 1, "archives('Coin', 10, 30)": 1, "active('Coin', 30)": 1,
		"exercises('Pay', 10, 30)": 2, "creates(NULL, 10, 30)": 4,
	} {
		plan := ask(f, f.conn, "EXPLAIN SELECT * FROM "+call)
		scanned := slices.Compact(slices.Sorted(slices.Values(partition.FindAllString(plan, -1))))
		if len(scanned) != want || strings.Contains(plan, "Function Scan") || strings.Contains(plan, "__ix_") {
			t.Errorf("%s should inline, resolve its bounds and scan %d partitions: %s", call, want, plan)
		}
	}
	if plan := ask(f, f.conn, "EXPLAIN SELECT payload FROM creates('Coin', 10, 30)"); strings.Contains(plan, "Join") {
		t.Errorf("unused joins remain: %s", plan)
	}
	if plan := ask(f, f.conn, "EXPLAIN SELECT payload FROM creates('Coin', (SELECT 10), 30)"); !strings.Contains(plan, "Function Scan") {
		t.Errorf("a subquery argument should prevent inlining: %s", plan)
	}
}

func TestDialect34(t *testing.T) {
	f := newFixture(t, "3.4")
	f.expect(`SELECT count(*), latest_offset() FROM __watermark => 0|NULL`)
	f.load(WriteOptions{}, story...)
	f.expect(`
		SELECT contract_id FROM creates('Coin', 31, 50) ORDER BY 1 => c d
		SELECT count(*) FROM archives('Coin') => 3
		SELECT pruned_offset() => 42883 function pruned_offset() does not exist
		SELECT relname, relnatts FROM pg_class WHERE relname IN ('contract', 'transactions') ORDER BY 1 => contract|25 transactions|7
		SELECT deleted_transactions FROM prune_archived_to_offset(20) => 1
		SELECT ix FROM transactions ORDER BY 1 => 1 3 4 5`)
}
