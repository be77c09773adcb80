package ingest_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func ingestPQS(p *harness.Project, flags ...string) *harness.Process {
	return p.Start(append([]string{"--config", "copy.toml", "--pqs-url", p.Owner.URL, "ingest", "pqs"}, flags...)...)
}

// The ledger is long enough for several spans. The role that reads it can write nothing.
func TestACopyGivesTheRowsAndEventsOfPQSItself(t *testing.T) {
	t.Parallel()
	source, p := harness.New(t), harness.New(t)
	_, err := runtime.IngestSynthetic(t.Context(), source.Store(), runtime.SyntheticOptions{Seed: 1, Transactions: 300})
	if err != nil {
		t.Fatal(err)
	}
	var padding []harness.Transaction
	for i := range int64(5200) {
		padding = append(padding, harness.Tx(1_000_000+i, create(fmt.Sprint("n", i)), archive(fmt.Sprint("n", i-4000))))
	}
	source.Ingest(padding...)
	everything := "version = 2\nname = 'choices'\nsource = 'exercises'\n[select]\nall = '{choice, signatories, package_version, exercise_event_pk}'\n"
	for _, one := range []*harness.Project{source, p} {
		one.WriteExamples("holdings", "fees_burned")
		one.Install(ids("notes", "active", note))
	}
	sync := p.CopyFrom(source.URL + "&default_transaction_read_only=on")
	compare := func(names ...string) {
		t.Helper()
		sync()
		for _, name := range names {
			var all [2][]string
			for i, one := range []*harness.Project{source, p} {
				one.Refresh()
				all[i] = append(one.Rows("SELECT t::text FROM cindex."+name+" AS t ORDER BY 1"), strings.Split(one.Run("events", "--index", name, "--to", "999999").Stdout, "\n")...)
			}
			if difference := cmp.Diff(all[0], all[1]); difference != "" || len(all[0]) < 10 {
				t.Fatalf("%s has %d lines on PQS, and in the copy:\n%.2000s", name, len(all[0]), difference)
			}
		}
	}
	compare("holdings", "fees_burned", "notes")
	p.Owner.Expect("SELECT count(*) FROM exercises() WHERE choice = 'Archive'", "0")
	if again := sync(); again.Transactions+again.Events != 0 {
		t.Errorf("a second run copied %+v", again)
	}
	p.WriteFile("choices.toml", everything)
	if outcome := p.TryRun("run", "choices.toml", "--from", "1"); !strings.Contains(outcome.Stderr, "copy of only what its indexes read") {
		t.Error(outcome)
	}

	p.Install(everything)
	if err := p.TryRefresh(runtime.RefreshOptions{}); p.Status("choices").State != "waiting" {
		t.Errorf("an index whose names are not copied is %+v: %v", p.Status("choices"), err)
	}
	source.Install(everything)
	source.Owner.Exec("SELECT redact_contract('n5', 'request')")
	compare("choices", "notes")
	p.Owner.Expect("SELECT payload IS NULL FROM lookup_contract('n5')", "t")
	source.Owner.Exec("SELECT prune_archived_to_offset(1004500)")
	compare("holdings")
	same(t, source, p, "SELECT pruned_offset(), count(*), count(archived_at_ix) FROM creates('"+note+"')")
	p.Run("verify")
}

// It is not parallel, since the standby would have to replay what the other tests write.
func TestFollowingAHotStandby(t *testing.T) {
	source, p := harness.New(t), harness.New(t)
	source.Ingest(harness.Tx(1, worth(1)))
	standby, admin := source.Replica()
	p.Install(coins)
	sync := p.CopyFrom(source.URL)
	admin.Exec("SELECT pg_wal_replay_pause()")
	source.Ingest(harness.Tx(2, worth(10)))
	sync()

	// A standby that lags is no reset.
	p.CopyFrom(standby.URL)
	process := ingestPQS(p, "--follow")
	process.AwaitOutput("has not yet replayed")
	p.Follow(runtime.RefreshOptions{})
	const balance = "SELECT sum(amount) FROM cindex.coins"
	p.Await(balance, "11")
	admin.Exec("SELECT pg_wal_replay_resume()")
	source.Ingest(harness.Tx(3, worth(100)))
	p.Await(balance, "111")
	source.Owner.Exec("SELECT reset_to_offset(1)")
	p.Await(balance, "1")
	if outcome := process.Stop(os.Interrupt); outcome.Code != 0 || p.Status("coins").Resets != 1 {
		t.Error(outcome, p.Status("coins"))
	}
}

func TestAnUnknownSchemaStopsTheIndexes(t *testing.T) {
	t.Parallel()
	source, p := harness.New(t), harness.New(t)
	source.Ingest(harness.Tx(1, worth(1)))
	source.Owner.Exec("CREATE TABLE flyway_schema_history (version text); INSERT INTO flyway_schema_history VALUES ('041'), (NULL)")
	source.GrantReading()
	source.Install(coins)
	p.Install(coins)
	sync := p.CopyFrom(source.URL)
	goOn := func() {
		t.Helper()
		sync()
		for _, one := range []*harness.Project{source, p} {
			one.Refresh()
			one.Strict().Expect("SELECT count(*) FROM cindex.coins", "1")
		}
	}
	goOn()
	source.Owner.Exec("INSERT INTO flyway_schema_history VALUES ('099')")
	goOn()

	source.Owner.Exec("CREATE FUNCTION suspensions(text, bigint, bigint) RETURNS SETOF contract LANGUAGE sql AS 'SELECT * FROM creates()'")
	fails(t, ingestPQS(p), "schema revision 99")
	for _, one := range []*harness.Project{source, p} {
		if err := one.TryRefresh(runtime.RefreshOptions{}); !strings.Contains(fmt.Sprint(err), "newer than any") || one.Strict().TryExec("TABLE cindex.coins") == nil {
			t.Errorf("the refresh gave %v, or the index is served", err)
		}
	}
	source.Run("resume", "--accept-schema")
	if outcome := ingestPQS(p, "--accept-schema").Wait(); outcome.Code != 0 {
		t.Fatal(outcome)
	}
	goOn()
}

// PQS stores a contract twice if its seed had it on two synchronizers, and then doubles each exercise on it.
func TestTheSameRecordTwiceIsStoredOnce(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(1, worth(1), worth(2)), harness.Tx(2, harness.Exercise(coin, "Spend", "c1", `{"of": [1, 2]}`, "{}").Consuming()))
	p.Owner.Exec(`INSERT INTO __contracts (tpe_pk, create_event_pk, created_at_ix, archive_event_pk, archived_at_ix, contract_id, payload, package_pk, signatories, observers, witnesses)
		SELECT tpe_pk, create_event_pk, created_at_ix, archive_event_pk, archived_at_ix, contract_id, payload, package_pk, signatories, observers, witnesses FROM __contracts`)
	p.Owner.Expect("SELECT count(*) FROM exercises()", "2")
	filter := func(name, source, rest string) string {
		return fmt.Sprintf("version = 2\nname = %q\nsource = %q\non_error = 'skip'\n%s", name, source, rest)
	}
	p.Install(coins, filter("spends", "exercises", "[select]\nchoice = '.choice'\n[rollups.spent]\nvalues = { n = 'count()' }"),
		filter("items", "exercises", "each = '.argument.of[]'\n[select]\nitem = '.item'"), filter("bad", "exercises", "[select]\nn = 'decimal(.choice)'"),
		filter("slow", "exercises", "[select]\nn = 'int((.node_id + 1.5) % 2 | floor)'"), filter("lives", "lifecycle", "[select]\nevent = '.event_type'"))
	for range 2 {
		p.Refresh()
		p.Expect("SELECT name, documents, rejected FROM cindex._status ORDER BY 1", "bad|0|1", "coins|1|0", "items|2|0", "lives|2|0", "slow|1|0", "spends|1|0")
		p.Expect("SELECT n FROM cindex.spent", "1")
		p.Run("verify")
		p.Run("rebuild", "spends")
	}
	if lines := strings.Count(p.Run("run", "filters/spends.toml", "--from", "1").Stdout, "\n"); lines != 1 {
		t.Errorf("run gives %d lines", lines)
	}
}

func TestACopyOutlastsAResetBetweenTwoSnapshots(t *testing.T) {
	t.Parallel()
	source, p := harness.New(t), harness.New(t)
	source.Ingest(harness.Tx(1, worth(1)), harness.Tx(2, worth(10)))
	p.Install(coins)
	p.CopyFrom(source.URL)()
	process := ingestPQS(p, "--follow")
	source.Ingest(harness.Tx(3, worth(100)))
	p.Owner.Await("SELECT latest_offset()", "3")
	time.Sleep(2 * time.Second)
	// The lock only widens the moment between the two snapshots.
	conn, err := pgx.Connect(t.Context(), p.Owner.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), "BEGIN; LOCK TABLE "+harness.Schema+".__cindex_store IN EXCLUSIVE MODE"); err != nil {
		t.Fatal(err)
	}
	source.Ingest(harness.Tx(4, worth(1000)))
	p.Owner.Await("SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = '__cindex_store'::regclass AND database = (SELECT oid FROM pg_database WHERE datname = current_database())", "1")
	source.Owner.Exec("SELECT reset_to_offset(3)")
	if _, err := conn.Exec(t.Context(), "COMMIT"); err != nil {
		t.Fatal(err)
	}
	time.Sleep(2 * time.Second)
	source.Ingest(harness.Tx(5, worth(10000)))
	if process.Ended() {
		t.Errorf("the follower ended: %s", process.Stderr())
	}
	process.Stop(os.Interrupt)
	for range 2 {
		if outcome := ingestPQS(p).Wait(); outcome.Code != 0 {
			t.Error(outcome)
		}
	}
	p.Refresh()
	p.Strict().Expect("SELECT sum(amount) FROM cindex.coins", "10111")
}

func TestACopyThatHasLostPQSIsNotServedAsCurrent(t *testing.T) {
	t.Parallel()
	source, p := harness.New(t), harness.New(t)
	source.Ingest(harness.Tx(1, create("a"), create("b")))
	p.Install(ids("notes", "active", note))
	p.CopyFrom(source.URL)()
	following, stop := ingestPQS(p, "--follow"), p.Follow(runtime.RefreshOptions{})
	const standing = "SELECT state, documents, message LIKE '%cannot read PQS%' FROM cindex._status"
	p.Await(standing, "live|2|NULL")
	letIn := source.ShutOut()
	source.Ingest(harness.Tx(2, archive("a")))
	p.Await(standing, "failed|2|t")
	if got := p.Serve().Post("/query/notes", "{}"); !strings.Contains(got.Body, "index_not_current") {
		t.Errorf("the server answers %s", got.Body)
	}
	letIn()
	p.Await(standing, "live|1|NULL")
	if err, ended := stop(), following.Stop(os.Interrupt); err != nil || ended.Code != 0 {
		t.Error(err, ended)
	}
}

// PQS numbers the new transaction and its event as it did those that the reset undid.
func TestACopyTakesNoRecordForOneThatAResetUndid(t *testing.T) {
	t.Parallel()
	source, p := harness.New(t), harness.New(t)
	pay := func(offset int64, amount string) harness.Transaction {
		return harness.Tx(offset, harness.Exercise(note, "Pay", "a", amount, "null"))
	}
	source.Ingest(harness.Tx(1, create("a")), pay(3, "2"))
	p.Install("version = 2\nname = 'paid'\nsource = 'exercises'\n[select]\namount = 'int(.argument)'\n")
	sync := p.CopyFrom(source.URL)
	sync()
	p.Refresh()
	source.Owner.Exec("SELECT reset_to_offset(1)")
	source.Ingest(pay(2, "10"))
	sync()
	p.Refresh()
	p.Strict().Expect("SELECT _offset, amount FROM cindex.paid", "2|10")
}
