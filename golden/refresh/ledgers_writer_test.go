package refresh_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// busyExamples are one lifecycle index and one exercise index that the wallet's transactions touch.
var busyExamples = []string{"fees_burned", "holdings"}

var busyInstalled = harness.Prepared(func(p *harness.Project) {
	p.WriteExamples(busyExamples...)
	p.Install()
})

type refresher func(*harness.Project) error

func forEachRefresher(t *testing.T, test func(*testing.T, *harness.Project, []harness.Transaction, refresher)) {
	t.Parallel()
	for name, refresh := range map[string]refresher{
		"runtime": func(p *harness.Project) error { return p.TryRefresh(runtime.RefreshOptions{}) },
		"call":    func(p *harness.Project) error { return p.TryExec("CALL cindex.refresh()") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			transactions, p := harness.Recording(t, wallet), harness.New(t, busyInstalled)
			test(t, p, transactions, refresh)
		})
	}
}

// whileBlocked locks a table, starts work, and runs meanwhile once the work waits
// for that lock or has ended without it.
func whileBlocked(t *testing.T, p *harness.Project, table string, work func() error, meanwhile func()) (waited bool, err error) {
	t.Helper()
	p.Admin.Exec("BEGIN; LOCK TABLE " + table)
	ended := make(chan error, 1)
	go func() { ended <- work() }()
	harness.Eventually(t, func() error {
		waited = p.Owner.Value(`SELECT count(*) > 0 FROM pg_locks
			WHERE NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`) == "t"
		if !waited && len(ended) == 0 {
			return errors.New("the work neither waits nor has ended")
		}
		return nil
	})
	meanwhile()
	p.Admin.Exec("COMMIT")
	return waited, <-ended
}

// PQS checks offsets while a query is planned, on the snapshot of the calling
// statement. A routine that reads the watermark after it moved is told that the
// offset lies in the future. Locking each of cindex's tables in turn moves the
// watermark at every point where a refresh can pause.
func TestWatermarkMovesDuringRefresh(t *testing.T) {
	forEachRefresher(t, func(t *testing.T, p *harness.Project, transactions []harness.Transaction, refresh refresher) {
		stored, pauses := 4, 0
		p.Ingest(transactions[:stored]...)
		must(t, refresh(p))
		for _, table := range p.Rows(`SELECT oid::regclass::text FROM pg_class
			WHERE relnamespace = 'cindex_internal'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition ORDER BY 1`) {
			for len(transactions) < stored+2 { // There are more tables than the recording has transactions for.
				last := transactions[len(transactions)-1]
				next := harness.Tx(last.Offset+1, harness.Create("app:Main:Iou", fmt.Sprint("filler-", last.Offset), `{}`))
				next.EffectiveAt = last.EffectiveAt
				transactions = append(transactions, next)
			}
			p.Ingest(transactions[stored])
			waited, err := whileBlocked(t, p, table, func() error { return refresh(p) }, func() { p.Ingest(transactions[stored+1]) })
			if err != nil {
				t.Fatalf("after waiting for %s: %v", table, err)
			}
			if stored += 2; waited {
				pauses++
			}
			p.Expect("SELECT name, state, message FROM cindex._status WHERE state <> 'live'")
		}
		if pauses < 3 {
			t.Errorf("the refresh waited for only %d tables", pauses)
		}
		must(t, refresh(p))
		checkTables(t, p, busyExamples, transactions[:stored])
	})
}

// The control for the test above: the same treatment does break a naive routine.
func TestWatermarkMoveBreaksNaiveRoutine(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(1, harness.Create("app:Main:Iou", "c1", `{}`)))
	p.Exec(`CREATE TABLE public.gate (); SET search_path = ` + harness.Schema + `;
		CREATE PROCEDURE public.naive() LANGUAGE plpgsql AS $$
		DECLARE latest bigint;
		BEGIN
			PERFORM FROM public.gate;
			latest := latest_offset();
			PERFORM FROM creates('app:Main:Iou', 1, latest);
		END $$`)
	_, err := whileBlocked(t, p, "public.gate", func() error { return p.TryExec("CALL public.naive()") }, func() {
		p.Ingest(harness.Tx(2, harness.Create("app:Main:Iou", "c2", `{}`)))
	})
	if err == nil || !strings.Contains(err.Error(), "Offset 2 is after the latest known offset 1") {
		t.Errorf("got %v, want PQS's complaint about offset 2", err)
	}
}

// The held transactions archive holdings from below the watermark, which PQS shows on their creates.
func TestRowsAboveWatermarkAreIgnored(t *testing.T) {
	forEachRefresher(t, func(t *testing.T, p *harness.Project, transactions []harness.Transaction, refresh refresher) {
		p.Ingest(transactions[:12]...)
		p.IngestAboveWatermark(transactions[12:]...)
		must(t, refresh(p))
		checkTables(t, p, busyExamples, transactions[:12])

		p.PublishWatermark()
		must(t, refresh(p))
		checkTables(t, p, busyExamples, transactions)
	})
}

func TestNothingIsReadBeforeFirstWatermark(t *testing.T) {
	forEachRefresher(t, func(t *testing.T, p *harness.Project, transactions []harness.Transaction, refresh refresher) {
		p.IngestAboveWatermark(transactions...)
		must(t, refresh(p))
		p.Expect(`SELECT DISTINCT "offset", documents, (SELECT count(*) FROM cindex.holdings) FROM cindex._status`, "NULL|0|0")

		p.PublishWatermark()
		must(t, refresh(p))
		checkTables(t, p, busyExamples, transactions)
	})
}

// The writer starts on an empty store, so it also registers packages under the readers' feet.
func TestRefreshBesideWriter(t *testing.T) {
	forEachRefresher(t, func(t *testing.T, p *harness.Project, transactions []harness.Transaction, refresh refresher) {
		lines := harness.Lines(t, transactions...)
		written := make(chan error, 1)
		go func() { written <- writeOneByOne(p, lines) }()
		for len(written) == 0 {
			must(t, refresh(p))
		}
		must(t, <-written)
		must(t, refresh(p))
		checkTables(t, p, busyExamples, transactions)
	})
}

func TestFollowBesideWriter(t *testing.T) {
	t.Parallel()
	transactions, p := harness.Recording(t, wallet), harness.New(t, withExamples)
	p.Params = ownIDs(t, transactions)
	stop := p.Follow(runtime.RefreshOptions{})
	must(t, writeOneByOne(p, harness.Lines(t, transactions...)))
	p.Await(fmt.Sprintf(`SELECT name FROM cindex._status WHERE "offset" IS DISTINCT FROM %d ORDER BY name COLLATE "C"`,
		transactions[len(transactions)-1].Offset), "allocations", "ans_operations", "my_traffic_purchases",
		"traffic_purchases", "validator_licenses")
	if err := stop(); !errors.Is(err, context.Canceled) {
		must(t, err)
	}
	checkTables(t, p, allExamples(), transactions)
}

func writeOneByOne(p *harness.Project, lines string) error {
	for line := range strings.Lines(lines) {
		if err := p.TryIngestLines(line); err != nil {
			return err
		}
	}
	return nil
}
