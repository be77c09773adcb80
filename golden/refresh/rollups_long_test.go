package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestLongValueIsCarriedThroughASwap(t *testing.T) {
	p := refreshed(t, pays("", ""))
	p.Ingest(harness.Tx(60, payFor("e", longParty, "16")), harness.Tx(70, payFor("f", "bob", "32")))
	p.Refresh()
	p.Owner.Exec("SELECT prune_archived_to_offset(60)")
	apply(p, pays("", offsetLine))
	swapped(t, p, "pays")
	p.Expect("SELECT max(length(owner)) FROM cindex.pays", "5000")
}

func TestLongValueIsRevivedByAReset(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(10, createFor("a", longParty, "1")), harness.Tx(20, harness.Archive(iou, "a")))
	apply(p, contracts("ious", "active", "", ""))
	p.Owner.Exec("SELECT reset_to_offset(10)")
	p.Refresh()
	p.Expect("SELECT length(owner) FROM cindex.ious", "5000")
}

func TestLongNumbersDoNotStopTheRefresh(t *testing.T) {
	p := refreshed(t, pays("indexes = [['amount', 'b', 'c']]\n", "b = 'decimal(.argument.b // 0)'\nc = 'decimal(.argument.c // 0)'\n"))
	digits := incompressible("123456789", 6000)
	number := func(i int) string { return digits[i*2000:][:1000] + "." + digits[i*2000+1000:][:1000] }
	argument := `{"owner": "alice", "amount": "` + number(0) + `", "b": "` + number(1) + `", "c": "` + number(2) + `"}`
	p.Ingest(harness.Tx(60, harness.Exercise(iou, "Pay", "e", argument, `{}`).Consuming()))
	p.Refresh()
	p.Expect("SELECT max(_offset) FROM cindex.pays", "60")
}
