package synthetic

import (
	"context"
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/golden/pgtest"
	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func generate(seed uint64, count int) (transactions []ledger.Transaction) {
	for tx := range newGenerator(seed, 0).Stream(context.Background(), Options{Transactions: count}, time.Time{}) {
		transactions = append(transactions, tx)
	}
	return transactions
}

func open(t testing.TB) (*store.Store, *pgx.Conn) {
	url := pgtest.Database(t)
	s, err := store.Open(t.Context(), url, store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s, pgtest.Connect(t, url)
}

func ingest(t testing.TB, s *store.Store, options Options) store.Result {
	t.Helper()
	result, err := Ingest(t.Context(), s, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func holds(t *testing.T, conn *pgx.Conn, claims map[string]string) {
	t.Helper()
	for claim, sql := range claims {
		var ok bool
		if err := conn.QueryRow(t.Context(), sql).Scan(&ok); err != nil || !ok {
			t.Errorf("not true: %s (%v)", claim, err)
		}
	}
}

func TestSeedDecidesTheLedger(t *testing.T) {
	if !reflect.DeepEqual(generate(1, 200), generate(1, 200)) {
		t.Error("one seed gave two ledgers")
	}
	if generate(1, 1)[0].ID == generate(2, 1)[0].ID {
		t.Error("two seeds gave one ledger")
	}
}

func TestSampleUsesEveryName(t *testing.T) {
	nameOf := func(e ledger.Event) string { return string(e.ChoiceOwner()) + ":" + e.Choice }
	known := map[string]bool{}
	for _, tx := range sample(false) {
		for _, e := range tx.Events {
			known[nameOf(e)] = true
		}
	}
	for _, tx := range generate(7, 2500) {
		if err := tx.Validate(); err != nil {
			t.Fatal(err)
		}
		for _, e := range tx.Events {
			if !known[nameOf(e)] {
				t.Fatalf("the sample lacks %s", nameOf(e))
			}
		}
	}
}

func TestLedgerAddsUpAcrossRunsAndResets(t *testing.T) {
	s, conn := open(t)
	first := ingest(t, s, Options{Seed: 1, Transactions: 400})
	ingest(t, s, Options{Seed: 1, Transactions: 200})
	if _, err := conn.Exec(t.Context(), "SELECT reset_to_offset($1)", first.LatestOffset+100); err != nil {
		t.Fatal(err)
	}
	if last := ingest(t, s, Options{Seed: 2, Records: 1500, Span: time.Hour}); last.Events < 1500 || last.Events > 1550 {
		t.Errorf("asked for 1500 records, got %d", last.Events)
	}
	holds(t, conn, map[string]string{
		"unspent holdings equal what was minted less what was burned": `
			SELECT (SELECT sum((payload->>'amount')::numeric) FROM creates('Splice.Api.Token.HoldingV1:Holding') WHERE archived_at_ix IS NULL)
			     = (SELECT sum((argument->>'amount')::numeric) FROM exercises('AmuletRules_DevNet_Tap'))
			     + (SELECT sum((result#>>'{summary,inputAppRewardAmount}')::numeric + (result#>>'{summary,inputValidatorRewardAmount}')::numeric)
			        FROM exercises('AmuletRules_Transfer'))
			     - (SELECT sum((result#>>'{meta,values,splice.lfdecentralizedtrust.org/burned}')::numeric)
			        FROM exercises() WHERE (exercise_event_id).node_id = 0)`,
		"burned is the sum of the fees": `
			SELECT bool_and((result#>>'{meta,values,splice.lfdecentralizedtrust.org/burned}')::numeric =
			    (result#>>'{summary,holdingFees}')::numeric + (result#>>'{summary,senderChangeFee}')::numeric
			    + coalesce((result#>>'{summary,outputFees,0}')::numeric, 0)) FROM exercises('AmuletRules_Transfer')`,
		"transfers are 2 to 2.5 KB": `
			SELECT avg(length(replace(argument::text || result::text, ' ', ''))) BETWEEN 2000 AND 2560 FROM exercises('AmuletRules_Transfer')`,
		"each consuming exercise archives a contract, once": `
			SELECT (SELECT count(*) FROM exercises() WHERE consuming) = (SELECT count(*) FROM archives() WHERE payload_type = 'template')`,
		"each validator has one licence": `SELECT count(*) = 4 AND count(DISTINCT payload->>'validator') = 4 FROM active('ValidatorLicense')`,
		"some amulets are witnessed, some transient, in two versions": `
			SELECT bool_or(divulged_only AND archived_at_ix IS NULL) AND bool_or(isempty(life_ix)) AND count(DISTINCT package_version) = 2
			FROM creates('Amulet')`,
		"offsets have gaps and the span ends now": `
			SELECT max("offset") > 2 * count(*) AND max(effective_at) BETWEEN now() - interval '10 minutes' AND now() FROM transactions`,
	})
}

func TestFollowWritesUntilStopped(t *testing.T) {
	s, conn := open(t)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		_, err := Ingest(ctx, s, Options{Transactions: 5, Follow: true, Rate: 100})
		ended <- err
	}()
	for count := 0; count < 20 && len(ended) == 0; time.Sleep(20 * time.Millisecond) {
		if err := conn.QueryRow(ctx, "SELECT count(*) FROM transactions").Scan(&count); err != nil {
			t.Fatal(err)
		}
	}
	if len(ended) > 0 {
		t.Error("it ended before it was stopped")
	}
	stop()
	if err := <-ended; err != nil {
		t.Errorf("ended with %v", err)
	}
}

func TestSenselessOptionsAreRefused(t *testing.T) {
	for _, options := range []Options{{}, {Transactions: -1}, {Transactions: 1, Records: 1}, {Follow: true, Rate: -1}, {Follow: true, Rate: math.NaN()}} {
		if options.Validate() == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}

func BenchmarkIngest(b *testing.B) {
	s, _ := open(b)
	b.ResetTimer()
	result := ingest(b, s, Options{Transactions: b.N})
	b.ReportMetric(float64(result.Events)/b.Elapsed().Seconds(), "events/s")
}
