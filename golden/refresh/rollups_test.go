package refresh_test

import (
	"fmt"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const (
	// offsetLine is a further column, which makes a new version of an index.
	offsetLine = "note = '.offset'\n"
	// keepLast leaves the rows at offsets 40 and 50 of the ledger.
	keepLast    = "retention = { max_offsets = 15 }\n"
	generations = "SELECT count(*) FROM cindex_internal.generations"
	allPaid     = "TABLE cindex.paid ORDER BY 1"
)

// pays returns a filter of exercises with further top-level keys, and further columns and tables.
func pays(keys, rest string) string {
	return "name = 'pays'\nsource = 'exercises'\nversion = 2\nwhere = '.choice_fqn == \"" + iou + ":Pay\"'\n" + keys +
		"[select]\nowner = 'party(.argument.owner)'\namount = 'decimal(.argument.amount)'\n" + rest
}

// contracts is the same for a source of contracts.
func contracts(name, source, keys, rest string) string {
	return fmt.Sprintf("name = %q\nsource = %q\nversion = 2\nwhere = '.template_fqn == %q'\n%s"+
		"[select]\nowner = 'party(.payload.owner)'\namount = 'decimal(.payload.amount)'\n%s", name, source, iou, keys, rest)
}

func byOwner(name, values string) string {
	return fmt.Sprintf("[rollups.%s]\ngroup_by = ['owner']\nvalues = { %s }\n", name, values)
}

var paid = byOwner("paid", "total = 'sum(amount)', least = 'min(amount)'")

func createFor(id, owner, amount string) harness.Event {
	return harness.Create(iou, id, fmt.Sprintf(`{"owner": %q, "amount": %q}`, owner, amount))
}

func payFor(id, owner, amount string) harness.Event {
	return harness.Exercise(iou, "Pay", id, fmt.Sprintf(`{"owner": %q, "amount": %q}`, owner, amount), `{}`).Consuming()
}

var paidLedger = []harness.Transaction{
	harness.Tx(10, createFor("a", "alice", "1"), createFor("b", "bob", "2"), createFor("c", "alice", "4"), createFor("d", "bob", "8"), createFor("e", "alice", "16")),
	harness.Tx(20, payFor("a", "alice", "1")),
	harness.Tx(30, payFor("b", "bob", "2")),
	harness.Tx(40, payFor("c", "alice", "4")),
	harness.Tx(50, payFor("d", "bob", "8"), createFor("f", "bob", "32")),
}

var wholePaid = []string{"alice|5|1", "bob|10|2"}

// refreshed returns a project whose filters have read the ledger.
func refreshed(t *testing.T, filters ...string) *harness.Project {
	t.Helper()
	t.Parallel()
	p := harness.New(t)
	p.Ingest(paidLedger...)
	apply(p, filters...)
	return p
}

func apply(p *harness.Project, filters ...string) {
	p.Install(filters...)
	p.Refresh()
}

// blocked refreshes, and checks why the next version of an index does not serve yet.
func blocked(t *testing.T, p *harness.Project, name string, parts ...string) {
	t.Helper()
	refreshFails(t, p, "index "+name+" (blocked)")
	next := p.Status(name).Next
	if next == nil {
		t.Fatalf("no version of %s is waiting", name)
	}
	mentions(t, string(next.State)+" "+next.Message, append(parts, "blocked")...)
}

func swapped(t *testing.T, p *harness.Project, name string) {
	t.Helper()
	if next := p.Status(name).Next; next != nil {
		t.Fatalf("a version of %s is still waiting: %+v", name, *next)
	}
}

// eachRefresh runs a test for each way of refreshing. Under --follow, refresh returns at once.
func eachRefresh(t *testing.T, test func(t *testing.T, p *harness.Project, refresh func())) {
	t.Helper()
	t.Parallel()
	for _, way := range []string{"once", "follow", "call"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t)
			following := false
			test(t, p, func() {
				switch {
				case way == "once":
					p.Refresh()
				case way == "call":
					p.Exec("CALL cindex.refresh()")
				case !following:
					following = true
					p.Follow(runtime.RefreshOptions{})
				}
			})
		})
	}
}
