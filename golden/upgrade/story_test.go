package upgrade_test

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// stories make the cases of a release. Each brings a database into as many stored states as can
// hold together, calls upgrade, and goes on. Changing one does not change the recorded releases.
var stories = map[string]func(*recorder){"history": history, "stopped": stopped, "diverged": diverged, "miscalculated": miscalculated}

// begin loads the first transactions, and installs filters.
func (r *recorder) begin(transactions int, filters ...string) {
	r.ledger("a", 1, transactions)
	r.GrantReading()
	r.filters(filters...)
	r.do("migrate", "")
}

// history is an installation that has been through everything, and works.
func history(r *recorder) {
	r.put("cindex.toml", "max_attempts = 100000", "max_attempts = 1")
	r.begin(12, "coins", "old_coins", "holdings", "minted", "spent", "payments", "memos", "strict",
		"changed", "blocked", "removed", "lagging", "held", "rounds")
	r.do("scan", "", updates(4)...)
	addUsers(r)
	r.do("serve", "", coin(4), coin(5))
	r.cindex("refresh")
	r.do("delivered", "", "coins")
	r.do("stop", "")
	r.put("cindex.toml")

	pruneAndChange(r)
	cursors, pages, dead := interrupt(r)
	r.upgrade()

	r.refresh()
	r.askSQL()
	r.askColumns()
	r.askGrants()
	for _, line := range []string{"verify --json", "events", "org list --json", "role list --json", "party list --json", "audit --json",
		"subscriptions --json", "deliveries status --json", "deliveries list --json --limit 1000"} {
		r.do("print", "", strings.Fields(line)...)
	}
	r.do("serve", "")
	r.askHTTP(bank, "party:alice", treasurer, auditor, "")
	r.doAll(slices.Concat(cursors, pages))
	r.do("delivered", "", "coins")
	r.cindex("deliveries retry " + dead)
	r.do("delivered", "", "coins")
	r.do("stop", "")

	// This ingest upgrades the store. If that looked like a new PQS, the reset would leave every index diverged.
	r.ledger("b", 30, 36)
	r.do("exec", pqs, "SELECT reset_to_offset(270)")
	r.refresh()
	r.ledger("c", 28, 34)
	r.do("scan", "", updates(7)...)
	r.refresh()
	r.askSQL()

	r.do("exec", pqs, "SELECT reset_to_offset(240)")
	r.refresh()
	r.askSQL()

	r.ledger("d", 25, 46)
	r.refresh()
	r.do("exec", pqs, "SELECT prune_archived_to_offset(330)")
	r.put("filters/old_coins.toml", "[select]", "[select]\nserial = 'int(.payload.serial)'")
	r.filters("removed")
	r.do("migrate", "")
	r.cindex("resume blocked --carry-rows")
	for _, name := range []string{"coins", "holdings", "minted", "payments"} {
		r.cindex("rebuild --no-wait " + name)
	}
	r.refresh()
	// The base of its rollup may count a redacted record, which blocks the swap.
	r.cindex("resume minted --carry-rows")
	r.cindex("resume removed --accept-gap")
	r.cindex("refresh")
	r.cindex("drop changed --retired")
	r.cindex("redact " + coin(2))
	r.askSQL()
	r.askGrants()
	r.do("print", "", "verify", "--json")
	r.do("serve", "")
	r.askHTTP("party:alice")
	r.doAll(cursors)
	r.do("delivered", "", "coins")
	r.do("stop", "")
}

func addUsers(r *recorder) {
	r.refresh("coins")
	for _, line := range []string{
		"party add alice --role " + alice,
		"party add carol --observer --schema oversight --role " + observer,
		"org create acme",
		"org create empty",
		"role create treasury --org acme --party bob --party Émile --user " + treasurer,
		"role create oversight --org acme --kind auditor --party carol --user " + auditor,
		"role create admins --org acme --kind operator --user " + operator,
	} {
		r.cindex(line)
	}
	for _, role := range []string{indexer, analyst, alice, pqs} {
		r.do("exec", role, harness.ReadFile(r.t, "testdata/users/"+role+".sql"))
	}
}

// pruneAndChange prunes past one index, squashes, and then changes, removes and adds filters.
func pruneAndChange(r *recorder) {
	r.ledger("a", 13, 21)
	r.refresh(r.Rows("SELECT name FROM cindex._status WHERE name <> 'lagging'")...)
	r.do("exec", pqs, "SELECT prune_archived_to_offset(150)")
	r.refresh()
	r.cindex("resume lagging --accept-gap")
	r.cindex("refresh")
	r.do("exec", pqs, "SELECT prune_to_offset(170)")

	r.put("filters/changed.toml", "tags = '.payload.tags'", "", "[select]", "[select]\nserial = 'int(.payload.serial)'")
	r.put("filters/blocked.toml", "party(.payload.owner)", "party(.payload.issuer)")
	r.RemoveFilter("removed")
	// These read the squashed transaction, in which several creates have one offset and one node.
	r.filters("late_coins", "late_creates")
	r.do("migrate", "")
	r.cindex("refresh")
}

// interrupt leaves redactions, a reset and a queue half done. It returns what clients hold at that moment.
func interrupt(r *recorder) (cursors, pages []step, deadLetter string) {
	r.ledger("a", 22, 30)
	r.do("exec", pqs, "SELECT redact_contract('"+coin(19)+"', 'by PQS'), redact_exercise((230, 0), 'by PQS')")
	r.cindex("refresh")
	r.cindex("redact " + coin(6) + " 200:0")
	r.do("serve", "", "created")
	r.queue("coins", func(delivery) bool { return true })
	cursors = r.eventCursors(bank, "index=coins", 25)
	r.do("stop", "")

	r.do("exec", pqs, "SELECT reset_to_offset(260)")
	r.refresh()
	r.ledger("b", 27, 28)
	r.refresh()
	r.do("serve", "", "created", "rewound")
	for _, d := range r.queue("coins", func(delivery) bool { return true }) {
		if d.State == "dead" {
			deadLetter = strconv.FormatInt(d.ID, 10)
		}
	}
	cursors = slices.Concat(cursors,
		r.eventCursors(bank, "index=late_coins&index=late_creates", 3),
		r.eventCursors(bank, "index=coins&index=memos&index=rounds", 50),
		r.eventCursors("party:alice", "subscription=wallet", 4))
	pages = r.pageCursors()
	r.do("stop", "")

	// No server has queued these events.
	r.ledger("b", 29, 29)
	r.refresh()
	return cursors, pages, deadLetter
}

// stopped has indexes that wait for something, a rebuild that has not begun, and a migration that is not applied.
func stopped(r *recorder) {
	r.begin(10, "old_coins", "lagging", "coins", "unknown", "expiring", "memos", "payments")
	r.refresh("old_coins", "lagging", "expiring", "unknown", "coins")
	r.ledger("a", 11, 20)
	r.refresh("old_coins", "expiring")
	r.do("exec", pqs, "SELECT prune_archived_to_offset(150)")
	r.Exec("CALL cindex.refresh()")
	r.cindex("rebuild old_coins --no-wait")
	r.filters("spent")
	r.compile()
	r.upgrade()

	r.askSQL()
	r.refresh()
	r.askSQL()
	r.cindex("params set ISSUER=bank")
	r.cindex("resume lagging --accept-gap")
	r.ledger("a", 21, 33)
	r.refresh()
	r.askSQL()
	r.do("print", "", "events")
	r.do("print", "", "verify", "--json")
}

// diverged holds the only copy of its rows, because PQS was dropped and has begun again at a later offset.
func diverged(r *recorder) {
	r.begin(12, "old_coins", "minted")
	r.cindex("refresh")
	r.do("exec", pqs, "DROP SCHEMA ledger CASCADE")
	r.ledger("a", 20, 22)
	r.GrantReading()
	r.refresh()
	r.upgrade()

	r.refresh()
	r.askSQL()
	r.cindex("resume --accept-gap")
	r.ledger("a", 23, 25)
	r.refresh()
	r.askSQL()
	r.do("print", "", "events")
	r.do("print", "", "verify", "--json")
}

// miscalculated has filters whose results the first release got wrong. The author of the one in version 1 has done as the changelog says.
func miscalculated(r *recorder) {
	added := harness.ReadFile(r.t, "testdata/filters/added.toml")
	renamed := strings.Replace(added, `"added"`, `"added_in_version_1"`, 1)
	r.do("write", "", "filters/added_in_version_1.toml", strings.Replace(renamed, "version = 2", "version = 1", 1))
	r.begin(3, "added", "ordered", "minted")
	r.cindex("refresh")
	r.do("write", "", "filters/added_in_version_1.toml", renamed)
	r.upgrade(view{indexer, "cindex.minted"})
	r.ledger("a", 4, 4)
}
