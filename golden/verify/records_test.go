package verify_test

import (
	"strings"
	"testing"

	h "github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestReseededSource(t *testing.T) {
	p := indexed(t)
	p.Owner.Exec("DROP SCHEMA ledger CASCADE")
	store, err := runtime.OpenStore(t.Context(), p.Owner.URL, runtime.StoreOptions{Schema: h.Schema})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	p.GrantReading()
	expect(t, p, "calls 0 0 0 0 2, ious 0 0 0 0 5")
	seed := h.Lines(t, h.Tx(50, create("bad", "x"), create("d", "4"), create("B", "2").ObservedBy("bob")))
	if _, err := store.IngestFile(t.Context(), strings.NewReader(seed), runtime.IngestOptions{Seed: true}); err != nil {
		t.Fatal(err)
	}
	expect(t, p, "calls 0 0 0 0 2, ious 3 0 0 0 2")
}

func TestViewsAndFailingWhere(t *testing.T) {
	t.Parallel()
	p := h.New(t)
	p.Install(`name = "tagged"
source = "lifecycle"
version = 1
on_error = "skip"
where = '.payload.tag.n != 1 and .payload.keep == "yes"'
[select]
xmin = 'time(.payload.at)'
kind = '.payload_type'
`)
	const kept = `{"keep": "yes", "at": "2026-01-01T01:00:00.123456789+01:00"}`
	p.Ingest(h.Tx(10,
		h.Create(iou, "both", `{"keep": "yes", "at": "0000-02-29T00:00:00Z"}`).WithView("app:A:View", kept),
		h.Create(iou, "views", `{}`).WithView("app:Z:View", kept).WithView("app:A:View", kept),
		h.Create(iou, "raises", `{"tag": 5, "keep": "yes"}`),
		h.Create(iou, "passed over", `{"tag": 5}`)), h.Tx(20, h.Archive(iou, "views")))
	p.Refresh()
	expect(t, p, "tagged 3 0 0 0 0")
}
