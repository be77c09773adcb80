package store

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// awaitBlocked returns once some session of this database waits for a lock.
func (f *fixture) awaitBlocked() {
	watcher := f.connect()
	const waiting = "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
	for range 3000 {
		if ask(f, watcher, waiting) == "t" {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	f.Fatal("no session waits for a lock")
}

// The watermark moves after a routine has started, and before it reads the latest offset.
func TestStalePlanningSnapshot(t *testing.T) {
	const (
		stale  = "P0001 Offset 50 is after the latest known offset 40"
		static = "n := (SELECT count(*) FROM creates('Coin', lo, hi));"
	)
	for name, form := range map[string]struct{ setup, read, want string }{
		"static SQL":      {"", static, stale},
		"dynamic SQL":     {"", "EXECUTE 'SELECT count(*) FROM creates(''Coin'', $1, $2)' INTO n USING lo, hi;", stale},
		"inner function":  {"", "n := read_window(lo, hi);", "6"},
		"repeatable read": {"SET default_transaction_isolation = 'repeatable read'", static, "5"},
		"generic plan":    {"SET plan_cache_mode = force_generic_plan", static, "6"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "")
			f.load(WriteOptions{}, story[:4]...)
			f.expect(`
				CREATE FUNCTION read_window(lo bigint, hi bigint) RETURNS bigint LANGUAGE plpgsql AS $$ DECLARE n bigint; BEGIN ` + static + ` RETURN n; END $$
				CREATE FUNCTION refresh() RETURNS bigint LANGUAGE plpgsql AS $$ DECLARE n bigint; lo bigint := 10; hi bigint; BEGIN ` +
				`PERFORM pg_advisory_xact_lock(1); hi := latest_offset(); ` + form.read + ` RETURN n; END $$
				DO $$ BEGIN PERFORM pg_advisory_lock(1); END $$`)
			reader, answer := f.connect(), make(chan string, 1)
			ask(f, reader, form.setup+"; SELECT")
			go func() { answer <- ask(f, reader, "SELECT refresh()") }()
			f.awaitBlocked()
			f.load(WriteOptions{}, story...)
			f.expect("SELECT pg_advisory_unlock(1) => t")
			if got := <-answer; got != form.want {
				t.Errorf("got %q, want %q", got, form.want)
			}
		})
	}
}

func TestNewTypeWaitsForReadersAndBlocksOthers(t *testing.T) {
	f := loaded(t)
	f.expect("BEGIN; SELECT count(*) FROM creates('Coin') => 6")
	written := make(chan error, 1)
	go func() {
		_, err := f.write(WriteOptions{}, line(60, exercise("x", "late:Main:Late", "Go", false)))
		written <- err
	}()
	f.awaitBlocked()
	if got := ask(f, f.connect(), "SET lock_timeout = 50; SELECT count(*) FROM creates('Coin')"); got[:min(5, len(got))] != "55P03" {
		t.Errorf("a new reader got %q", got)
	}
	f.expect("COMMIT")
	if err := <-written; err != nil {
		t.Fatal(err)
	}
	f.expect("SELECT count(*) FROM exercises('Go') => 1")
}

func TestWatermark(t *testing.T) {
	f := newFixture(t, "")
	f.expect(`
		SELECT oldest_offset(), latest_offset(), pruned_offset(), count(*) FROM __watermark => NULL|NULL|NULL|1
		SELECT count(*) FROM creates(NULL, 1, 100) => 0`)
	f.load(WriteOptions{HoldWatermark: true}, story[0])
	f.expect(`
		SELECT count(*) FROM creates('Coin') => 0
		SELECT count(*) FROM creates('Coin', 1, 100) => 2`)
	if err := f.store.PublishWatermark(t.Context()); err != nil {
		t.Fatal(err)
	}
	f.load(WriteOptions{HoldWatermark: true}, story...)
	f.expect(`
		SELECT latest_offset(), archived_at_offset FROM active('Coin') WHERE contract_id = 'b' => 10|30
		SELECT count(*) FROM lookup_contract('d') => 2
		INSERT INTO __contracts (tpe_pk, contract_id, created_at_ix) VALUES (__contract_tpe_named('Coin'), 'unseen', 2)
		SELECT archived_at_offset FROM lookup_contract('unseen') => NULL
		UPDATE __watermark SET ix = 3, "offset" = 30
		SELECT archived_at_offset FROM lookup_contract('unseen') => 30`)
	f.load(WriteOptions{}, story...)
	f.expect("SELECT latest_offset(), count(*) FROM __tmp_archived_contracts => 50|0")
}

func TestSeed(t *testing.T) {
	f := newFixture(t, "")
	seed := line(15, coin("a", "alice")+`,"offset":3`, coin("b", "alice"))
	creates := func(yield func(ledger.Event, error) bool) {
		for tx, err := range ledger.Read(strings.NewReader(seed), "seed.jsonl") {
			for _, event := range tx.Events {
				if !yield(event, err) {
					return
				}
			}
		}
	}
	writer := f.store.NewWriter(WriteOptions{})
	if err := errors.Join(writer.Claim(t.Context()), writer.WriteSnapshot(t.Context(), 15, creates, nil)); err != nil {
		t.Fatal(err)
	}
	lines := []string{seed, story[2]}
	f.load(WriteOptions{}, lines...)
	f.expect(`
		SELECT ix, "offset", transaction_id, effective_at IS NULL FROM transactions ORDER BY 1 => 0|15|NULL|t 1|30|t30|f
		SELECT create_event_id, created_effective_at, life_ix FROM creates('Coin', 15, 15) ORDER BY 1 => (3,0)|NULL|[0,) (15,1)|NULL|[0,1)`)
	if again := f.load(WriteOptions{}, lines...); again.Skipped != 2 {
		t.Errorf("loading again gave %+v", again)
	}
}
