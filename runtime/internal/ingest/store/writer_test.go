package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/cindex-project/cindex/golden/pgtest"
	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

func TestBatchingDoesNotChangeTheRows(t *testing.T) {
	const dump = "SELECT c::text FROM creates() c UNION ALL SELECT e::text FROM exercises() e ORDER BY 1"
	whole, single := loaded(t), newFixture(t, "")
	for _, line := range story {
		single.load(WriteOptions{}, line)
	}
	single.expect(dump + " => " + ask(whole, whole.conn, dump))
}

func TestBadTransactionIsNamedAndEarlierOnesAreKept(t *testing.T) {
	f := newFixture(t, "")
	for i, c := range []struct{ bad, want string }{
		{"{", "expected one JSON object"},
		{line(1, spend("x")), "offsets must increase"},
		{line(900, strings.Replace(coin("x", "alice"), "1.10", `"\u0000"`, 1)), "unsupported Unicode escape"},
		{line(900, coin("c0", "alice")), "contract c0 is created twice"},
		{line(900, coin("x", "alice"), coin("x", "alice")), "contract x is created twice"},
		{line(900, spend("x"), spend("y")+`,"node_id":0`), "two events have node_id 0"},
		{line(900, exercise("x", "app:Main:Coin", "Archive", false)), "both consuming and non-consuming"},
		{line(900, exercise("x", "v1:V1:Holding", "Go", false)), "both a template and an interface"},
	} {
		_, err := f.write(WriteOptions{}, line(10+i, coin(fmt.Sprint("c", i), "alice")), c.bad, line(901))
		f.expectError(err, "test.jsonl:2: ")
		f.expectError(err, c.want)
		f.expect(fmt.Sprintf("SELECT latest_offset(), count(*) FROM creates('Coin') => %d|%d", 10+i, i+1))
	}
}

func TestAnotherLedgerIsRefused(t *testing.T) {
	f := loaded(t)
	for _, other := range []string{line(15), strings.Replace(story[0], "t10", "other", 1)} {
		_, err := f.write(WriteOptions{}, other, line(60))
		f.expectError(err, "test.jsonl:1: the store reaches offset 50")
	}
	f.expect("SELECT latest_offset() => 50")
}

func TestConcurrentWritersStoreEachTransactionOnce(t *testing.T) {
	f := newFixture(t, "")
	var writers sync.WaitGroup
	for range 3 {
		writers.Go(func() {
			if _, err := f.write(WriteOptions{}, story...); err != nil && !errors.Is(err, errSuperseded) {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	f.expect("SELECT count(*), latest_offset() FROM creates('Coin') => 6|50")
}

func TestResetStopsARunningWriter(t *testing.T) {
	f := loaded(t)
	writer := f.store.NewWriter(WriteOptions{})
	if err := writer.Claim(t.Context()); err != nil {
		t.Fatal(err)
	}
	f.expect("SELECT new_latest FROM reset_to_offset(20) => 20")
	_, err := writer.Write(t.Context(), ledger.Read(strings.NewReader(line(60)), "late"))
	f.expectError(err, "was reset")
}

func TestOpen(t *testing.T) {
	f := newFixture(t, "3.4")
	open := func(url string, options Options) error {
		s, err := Open(t.Context(), url, options)
		if err == nil {
			defer s.Close()
			_, err = s.NewWriter(WriteOptions{}).Write(t.Context(), ledger.Read(strings.NewReader(story[0]), "story"))
		}
		return err
	}
	if err := open(f.url, Options{}); err != nil {
		t.Fatal(err)
	}
	f.expect("SELECT latest_offset() => 10")
	f.expectError(open(f.url, Options{Dialect: "3.5"}), "imitates PQS 3.4")
	f.expectError(open(f.url, Options{Dialect: "2"}), "unknown PQS dialect")

	f.expect(`CREATE ROLE plain LOGIN PASSWORD 'plain'; CREATE SCHEMA "Odd ""one"", $$" AUTHORIZATION plain`)
	if err := open(f.url+"&user=plain&password=plain", Options{Schema: `Odd "one", $$`}); err != nil {
		t.Fatal(err)
	}
	f.expectError(open(f.url, Options{}), "each hold one")

	f.expect(`DROP SCHEMA "Odd ""one"", $$" CASCADE; UPDATE __cindex_store SET format = 99`)
	f.expectError(open(f.url, Options{}), "store version 99 and this cindex knows up to")
	f.expect("DROP TABLE __cindex_store")
	f.expectError(open(f.url, Options{}), "real PQS")
	f.expectError(open(f.url, Options{Schema: "pqs"}), "real PQS")
}

// BenchmarkSmallTransactions stores one create and one archive in each.
func BenchmarkSmallTransactions(b *testing.B) {
	s, err := Open(b.Context(), pgtest.Database(b), Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	var file strings.Builder
	for i := range b.N {
		create := fmt.Sprintf(`"type":"created","contract_id":"c%d","template_fqn":"app:Main:Coin","payload":{"n":1}`, i)
		file.WriteString(line(i+1, create, fmt.Sprintf(`"type":"archived","contract_id":"c%d","template_fqn":"app:Main:Coin"`, i/2)) + "\n")
	}
	b.ResetTimer()
	if _, err := s.NewWriter(WriteOptions{}).Write(context.Background(), ledger.Read(strings.NewReader(file.String()), "bench")); err != nil {
		b.Fatal(err)
	}
}
