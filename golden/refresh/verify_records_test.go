package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestReseededSource(t *testing.T) {
	p := verifiable(t)
	p.RecreateStore()
	expectVerified(t, p, "calls 0 0 0 0 2, ious 0 0 0 0 5")
	p.Seed(harness.Tx(50, create("bad", "x"), create("d", "4"), create("B", "2").ObservedBy("bob")))
	expectVerified(t, p, "calls 0 0 0 0 2, ious 3 0 0 0 2")
}

func TestViewsAndFailingWhere(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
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
	p.Ingest(harness.Tx(10,
		harness.Create(iou, "both", `{"keep": "yes", "at": "0000-02-29T00:00:00Z"}`).WithView("app:A:View", kept),
		harness.Create(iou, "views", `{}`).WithView("app:Z:View", kept).WithView("app:A:View", kept),
		harness.Create(iou, "raises", `{"tag": 5, "keep": "yes"}`),
		harness.Create(iou, "passed over", `{"tag": 5}`)), harness.Tx(20, harness.Archive(iou, "views")))
	p.Refresh()
	expectVerified(t, p, "tagged 3 0 0 0 0")
}
