package model_test

import (
	"context"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// These cases are rare in seeded histories, or depend on timing there.

func create(id string) harness.Event {
	return record{contract: id, owner: "alice", amount: "1"}.create()
}

func TestHoleThatThePruningMarkExplainsIsNoGap(t *testing.T) {
	t.Parallel()
	p := harness.New(t, installed[false])
	p.Ingest(
		harness.Tx(10, create("a")), harness.Tx(20, create("b"), create("ended")),
		harness.Tx(30, harness.Archive(iou, "ended")), harness.Tx(40, create("c")))
	p.Owner.Exec("SELECT prune_archived_to_offset(30)")
	// The first window is the transaction at 10, and the second spans the hole.
	refreshOneWindow(t, p)
	p.Refresh()
	p.Expect("SELECT _contract_id FROM cindex.ious ORDER BY 1", "a", "b", "c")
}

func TestAHoleBeyondTheWindowIsAGapInPQS34(t *testing.T) {
	t.Parallel()
	p := harness.New(t, installed[true])
	p.Ingest(harness.Tx(10, create("a")))
	p.Refresh()
	p.Ingest(
		harness.Tx(20, create("b"), create("ended")), harness.Tx(30, create("c")),
		harness.Tx(40, harness.Archive(iou, "ended")), harness.Tx(50, create("d")))
	// The transaction at 20 stays, with one of its two records.
	p.Owner.Exec("SELECT prune_archived_to_offset(40)")
	if p.TryRefresh(runtime.RefreshOptions{Window: 1}) == nil {
		t.Fatal("the refresh did not fail")
	}
	p.Expect(`SELECT DISTINCT state, "offset" FROM cindex._status`, "gap|10")
}

func TestRebuildOvertakenByPruningKeepsArchives(t *testing.T) {
	t.Parallel()
	p := harness.New(t, installed[false])
	p.Ingest(harness.Tx(10, create("a")), harness.Tx(20, harness.Archive(iou, "a")), harness.Tx(30, create("b")), harness.Tx(40, create("c")))
	p.Refresh()
	if err := p.Database().Rebuild(t.Context(), "ious"); err != nil {
		t.Fatal(err)
	}
	refreshOneWindow(t, p)
	p.Owner.Exec("SELECT prune_archived_to_offset(30)")
	p.Exec("CALL cindex.refresh()")
	if err := p.Database().Resume(t.Context(), nil, runtime.AcceptGap); err != nil {
		t.Fatal(err)
	}
	p.Refresh()
	p.Expect("SELECT next, missing FROM cindex._status WHERE name = 'ious'", "NULL|[]")
	p.Expect("SELECT event, _offset, _node_id FROM cindex.ious WHERE _contract_id = 'a'", "archived|20|0")
}

func TestRebuildKeepsContractsThatAResetStranded(t *testing.T) {
	t.Parallel()
	p := harness.New(t, installed[false])
	p.Ingest(harness.Tx(10, create("a")), harness.Tx(20, create("b")), harness.Tx(30, harness.Archive(iou, "a")), harness.Tx(40, create("c")))
	p.Refresh()
	p.Owner.Exec("SELECT prune_archived_to_offset(30)")
	p.Refresh()
	if err := p.Database().Rebuild(t.Context(), "ious"); err != nil {
		t.Fatal(err)
	}
	p.Owner.Exec("SELECT reset_to_offset(20)")
	p.Exec("CALL cindex.refresh()")
	p.Expect("SELECT state, next FROM cindex._status WHERE name = 'ious'", "live|NULL")
	p.Expect("SELECT _contract_id, _node_id FROM cindex.ious ORDER BY 1", "a|-1", "b|0")
}

func TestAResetCanStrandAContractWhoseArchiveWasNeverRead(t *testing.T) {
	t.Parallel()
	p := harness.New(t, installed[false])
	p.Ingest(harness.Tx(10, create("a"), create("b")), harness.Tx(20, create("c")))
	p.Refresh()
	p.Ingest(harness.Tx(30, harness.Archive(iou, "a")), harness.Tx(40, create("d")))
	p.Owner.Exec("SELECT prune_archived_to_offset(30); SELECT reset_to_offset(10)")
	p.Exec("CALL cindex.refresh()")
	p.Expect("SELECT state FROM cindex._status WHERE name = 'ious'", "gap")
}

func refreshOneWindow(t *testing.T, p *harness.Project) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := runtime.RefreshOptions{Names: []string{"ious"}, Window: 1, Progress: func(runtime.Status) { cancel() }}
	if err := p.Database().Refresh(ctx, options); err == nil {
		t.Fatal("the refresh was not stopped")
	}
	p.Expect(`SELECT coalesce((next ->> 'offset')::bigint, "offset") FROM cindex._status WHERE name = 'ious'`, "10")
}
