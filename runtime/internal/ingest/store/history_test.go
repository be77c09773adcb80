package store

import "testing"

func TestPruneArchived(t *testing.T) {
	loaded(t).expect(`
		SELECT prune_archived_to_offset(9) => P0001 Illegal pruning offset 9 is outside lower bounds of contiguous history
		SELECT prune_archived_to_offset(51) => P0001 Illegal pruning offset 51 is beyond upper bounds of contiguous history
		SELECT prune_archived_to_offset(50) => P0001 Illegal pruning offset 50 coincides with latest consistent checkpoint of contiguous history
		SELECT * FROM prune_archived_to_offset_dry_run(35) => 40|6|4|10|1
		SELECT count(*), pruned_offset() FROM __events => 15|NULL
		SELECT * FROM prune_archived_to_offset(35) => 40|6|4|10|1
		SELECT count(*), oldest_offset(), pruned_offset(), latest_offset() FROM __events => 5|10|35|50
		SELECT contract_id FROM creates('Coin', 10, 50) ORDER BY 1 => a c d
		SELECT choice FROM exercises(NULL, 10, 50) => Move
		SELECT ix FROM transactions ORDER BY 1 => 1 3 4 5
		SELECT * FROM prune_archived_to_offset(20) => NULL|0|0|0|0
		SELECT new_latest FROM reset_to_offset(30) => 30
		SELECT pruned_offset() => 30`)
}

func TestDefaultBoundsFailWhenNothingOldSurvives(t *testing.T) {
	f := newFixture(t, "")
	f.load(WriteOptions{}, story[1], story[4])
	f.expect(`
		SELECT deleted_transactions FROM prune_archived_to_offset(25) => 1
		SELECT * FROM archives('Coin') => P0001 Offset 25 is before the oldest known offset 50`)
	if again := f.load(WriteOptions{}, story[1], story[4]); again.Skipped != 2 {
		t.Errorf("loading again gave %+v", again)
	}
}

func TestPruneBySquashing(t *testing.T) {
	loaded(t).expect(`
		SELECT prune_to_offset(45) => P0001 Illegal pruning offset 45 coincides with latest consistent checkpoint of contiguous history
		SELECT * FROM prune_to_offset(15) => 20|30|2
		SELECT oldest_offset(), pruned_offset() => 30|30
		SELECT contract_id, create_event_id, life_ix FROM creates('Coin', 30, 30) ORDER BY 1 => a|(10,0)|[3,) b|(10,1)|empty c|(30,3)|[3,4)
		SELECT * FROM prune_to_offset(15) => NULL|NULL|0`)
}

func TestReset(t *testing.T) {
	f := loaded(t)
	f.expect(`
		SELECT reset_to_offset(9) => P0001 Illegal reset offset 9 is outside lower bounds of contiguous history
		SELECT reset_to_offset(51) => P0001 Illegal reset offset 51 is beyond upper bounds of contiguous history
		SELECT *, latest_offset() FROM validate_reset_offset(25) => 20|3|50
		SELECT redact_contract('b', 'r') => 2
		SELECT * FROM reset_to_offset(25) => 20|3
		SELECT contract_id, payload IS NULL, latest_offset() FROM active('Coin') ORDER BY 1 => a|f|20 b|t|20`)
	f.load(WriteOptions{}, line(33, coin("c", "alice")))
	f.expect("SELECT * FROM latest_checkpoint() => 33|3")
}

func TestRedaction(t *testing.T) {
	loaded(t).expect(`
		SELECT redact_contract('a', 'r') => P0001 Cannot redact contract a because it is active
		SELECT redact_contract('w', 'r') => P0001 Cannot redact contract w because it is active
		SELECT redact_contract('z', 'r') => P0001 Cannot find contract z
		SELECT redact_contract('b', 'r') => 2
		SELECT DISTINCT payload, contract_key, contract_key_hash, redaction_id, signatories FROM lookup_contract('b') => NULL|NULL|NULL|r|{alice}
		SELECT redact_contract('b', 'r') => P0001 Cannot redact contract b because it is already redacted
		SELECT redact_exercise((30, 1)::event_id, 'r')
		SELECT argument, result, redaction_id FROM lookup_exercises('b') => NULL|NULL|r
		SELECT redact_exercise((30, 1)::event_id, 'r') => P0001 Cannot redact exercise with event ID (30,1) because it is already redacted
		SELECT redact_exercise((30, 3)::event_id, 'r') => P0001 Cannot find exercise with event ID (30,3)`)
}
