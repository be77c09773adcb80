package refresh_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// batch is a contract whose legs pay these amounts to bob, in order.
func batch(id string, amounts ...string) harness.Event {
	var legs []string
	for _, amount := range amounts {
		legs = append(legs, fmt.Sprintf(`{"owner": "bob", "amount": %q}`, amount))
	}
	return harness.Create(iou, id, `{"legs": [`+strings.Join(legs, ", ")+`]}`)
}

// legsOf has a row for each leg that is not 0, and a rollup of them.
func legsOf(source, keys string) string {
	return fmt.Sprintf(`name = "of_%[1]s"
source = %[1]q
version = 2
each = '.payload.legs[]'
where = '.template_fqn == "%[2]s" and decimal(.item.amount) != 0'
%[3]s
[select]
owner = 'party(.item.owner)'
amount = 'decimal(.item.amount)'
`, source, iou, keys) + byOwner(source+"_total", "total = 'sum(amount)', opened = 'first(amount)', closed = 'last(amount)'")
}

var batches = []harness.Transaction{
	harness.Tx(10, batch("a", "1", "0", "2"), batch("b", "4", "8")),
	harness.Tx(20, batch("c", "16", "32")),
	harness.Tx(30, harness.Archive(iou, "a")),
	harness.Tx(40, harness.Archive(iou, "c"), batch("d")),
}

func withBatches(t *testing.T, keys string) *harness.Project {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(batches[:2]...)
	apply(p, legsOf("lifecycle", keys), legsOf("active", keys), legsOf("creates", keys), legsOf("archives", keys))
	p.Ingest(batches[2:]...)
	p.Refresh()
	return p
}

// expectTotals takes the total, first and last of the live contracts, of the creates and of the archives.
func expectTotals(p *harness.Project, live, created, archived string) {
	for source, want := range map[string]string{"lifecycle": live, "active": live, "creates": created, "archives": archived} {
		p.Expect("SELECT total, opened, closed FROM cindex."+source+"_total", strings.Fields(want)...)
	}
	p.Run("verify")
}

func TestItemsEndAndReturnWithTheirContract(t *testing.T) {
	p := withBatches(t, "")
	const items = "SELECT string_agg(_contract_id || _item, ' ' ORDER BY _contract_id, _item) FROM cindex."
	p.Expect(items+"of_lifecycle", "a0 a2 b0 b1 c0 c1")
	p.Expect(items+"of_lifecycle WHERE _live", "b0 b1")
	p.Expect(items+"of_active_as_of(30)", "b0 b1 c0 c1")
	p.Expect(items+"of_lifecycle_as_of(20) WHERE _live", "a0 a2 b0 b1 c0 c1")
	expectTotals(p, "12|4|8", "63|1|32", "51|1|32")

	p.Owner.Exec("SELECT reset_to_offset(30)")
	p.Refresh()
	p.Expect(items+"of_active", "b0 b1 c0 c1")
	expectTotals(p, "60|4|32", "63|1|32", "3|1|2")

	p.Owner.Exec("SELECT redact_contract('a', 'asked')")
	p.Refresh()
	p.Expect(items+"of_lifecycle", "b0 b1 c0 c1")
	expectTotals(p, "60|4|32", "60|4|32", "")
}

func TestItemsOutliveRetentionAndPruningInTheirTotals(t *testing.T) {
	p := withBatches(t, "retention = { max_offsets = 5 }")
	p.Expect("SELECT _contract_id, _item FROM cindex.of_lifecycle ORDER BY 1, 2", "b|0", "b|1", "c|0", "c|1")
	p.Expect("SELECT count(*) FROM cindex.of_creates", "0")
	expectTotals(p, "12|4|8", "63|1|32", "51|1|32")

	p.Ingest(harness.Tx(41, batch("e", "64")))
	p.Refresh()
	p.Owner.Exec("SELECT prune_archived_to_offset(40)")
	for _, source := range []string{"lifecycle", "active", "creates", "archives"} {
		p.Run("rebuild", "of_"+source)
	}
	p.Expect("SELECT _contract_id, _item FROM cindex.of_archives ORDER BY 1, 2", "c|0", "c|1")
	expectTotals(p, "76|4|64", "127|1|64", "51|1|32")
}

func TestVerifyFindsOneWrongItem(t *testing.T) {
	p := withBatches(t, "")
	p.Exec("UPDATE cindex_internal." + p.Value("SELECT definition FROM cindex_internal.generations WHERE index_name = 'of_creates'") + " SET amount = 3 WHERE amount = 2")
	mentions(t, p.TryRun("verify", "of_creates").String(), "5 matching", "1 changed")
}

func TestPagesAndEventsTellItemsApart(t *testing.T) {
	server := withBatches(t, "").Serve()
	for sort, want := range map[string]string{``: "b0 b1 a0 a2 c0 c1", `"sort": ["owner"], `: "b0 b1 a0 a2 c0 c1", `"sort": ["-_offset"], `: "c1 c0 a2 a0 b1 b0"} {
		var got []string
		for body := `{` + sort + `"limit": 1}`; body != "" && len(got) < 10; {
			page := server.Query("of_lifecycle", body)
			for _, document := range page.Documents {
				got = append(got, fmt.Sprint(document["_contract_id"], document["_item"]))
			}
			if body = ""; page.Next != nil {
				body = fmt.Sprintf(`{%s"limit": 1, "after": %q}`, sort, *page.Next)
			}
		}
		if diff := cmp.Diff(strings.Fields(want), got); diff != "" {
			t.Errorf("pages with %s(-want +got):\n%s", sort, diff)
		}
	}

	// Each event is asked for by the id of the one before.
	var got []string
	for after := ""; len(got) < 20; {
		events := decode(t, []byte(server.Get("/v1/events?index=of_active&limit=1"+after).Body)).(map[string]any)["events"].([]any)
		if len(events) == 0 {
			break
		}
		got, after = append(got, fmt.Sprint(get(events[0], "kind"), ":", get(events[0], "contract_id"), get(events[0], "item"))), fmt.Sprint("&after=", get(events[0], "id"))
	}
	want := "created:a0 created:a2 created:b0 created:b1 created:c0 created:c1 archived:a0 archived:a2 archived:c0 archived:c1"
	if diff := cmp.Diff(strings.Fields(want), got); diff != "" {
		t.Errorf("events (-want +got):\n%s", diff)
	}
}
