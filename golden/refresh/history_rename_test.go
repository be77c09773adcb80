package refresh_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func renamed(filter, old, name string) string {
	return strings.Replace(filter, "name = '"+old+"'", "name = '"+name+"'", 1)
}

func TestRenameKeepsEverything(t *testing.T) {
	linked := func(to string) string {
		return contracts("ious", "lifecycle", "", "[relations.spent]\nto = '"+to+"'\non = { owner = 'owner' }\n")
	}
	p := refreshed(t, pays("", paid), linked("pays"))
	alice := p.PartyRole(false, harness.Party)
	alice.Exec("CREATE TEMPORARY VIEW mine AS SELECT amount FROM pays")
	p.Exec("GRANT SELECT ON cindex.pays TO " + harness.OwnerRole + "; GRANT USAGE ON SCHEMA cindex TO " + harness.OwnerRole)
	p.Owner.Exec("CREATE VIEW public.total AS SELECT sum(amount) FROM cindex.pays")
	p.Exec(`INSERT INTO cindex_internal.subscriptions VALUES ('hook', 1, '{ious, pays}', '{"indexes": ["ious", "pays"], "webhook": {}}');
		INSERT INTO cindex_internal.holds VALUES ('hook', 'pays', 30)`)
	p.Owner.Exec("SELECT prune_archived_to_offset(40)")

	p.RemoveFilter("pays")
	p.Install(renamed(pays("", paid), "pays", "payments"), linked("payments"))
	p.Strict().Expect("SELECT count(*) FROM cindex.payments", "4")
	p.Ingest(harness.Tx(60, payFor("e", "alice", "16")))
	p.Refresh()
	p.Expect(generations, "2")
	p.Expect("SELECT name, state, documents, missing FROM cindex._status ORDER BY 1", "ious|live|6|[]", "payments|live|5|[]")
	p.Expect("SELECT to_regclass('cindex.pays')", "NULL")
	p.Expect(allPaid, "alice|21|1", "bob|10|2")
	p.Owner.Expect("SELECT sum(amount) FROM cindex.payments UNION ALL TABLE public.total", "31", "31")
	alice.Expect("SELECT sum(amount) FROM payments UNION ALL SELECT sum(amount) FROM mine", "31", "31")
	p.Expect("SELECT revision, indexes::text, index_name, through FROM cindex_internal.subscriptions, cindex_internal.holds",
		`1|{ious,payments}|payments|30`)
	p.Run("verify")
}

func TestRenameWithAnEditAndANewFilterOfTheOldName(t *testing.T) {
	p := refreshed(t, pays("", paid))
	p.Owner.Exec("SELECT prune_archived_to_offset(40)")
	payments := renamed(pays("renamed_from = 'pays'\n", offsetLine+paid), "pays", "payments")
	p.RemoveFilter("pays")
	p.Install(payments)
	p.Strict().Expect("SELECT count(*) FROM cindex.payments", "4")
	apply(p, pays("", ""))
	const counts = "SELECT count(*), count(note), (SELECT count(*) FROM cindex.pays) FROM cindex.payments"
	p.Expect(counts, "4|1|1")
	p.Expect(allPaid, wholePaid...)
	must(t, p.Database().Drop(t.Context(), "payments", runtime.DropOptions{Retired: true}))
	p.Expect(counts, "4|1|1")

	fresh := harness.New(t)
	fresh.Ingest(paidLedger...)
	fresh.Run("migrate", p.Migrations)
	fresh.Refresh()
	fresh.Expect(counts, "4|4|4")
	fresh.Expect(allPaid, wholePaid...)
}

func TestTwoIndexesSwapNames(t *testing.T) {
	p := refreshed(t, contracts("a", "creates", "", ""), contracts("b", "active", "", ""))
	alice := p.PartyRole(false, harness.Party)
	p.Owner.Exec("SELECT prune_archived_to_offset(40)")
	apply(p, contracts("b", "creates", "", ""), contracts("a", "active", "", ""))
	p.Expect(generations, "2")
	p.Expect("SELECT (SELECT count(*) FROM cindex.a), count(*) FROM cindex.b", "2|6")
	alice.Expect("SELECT (SELECT count(*) FROM a), count(*) FROM b", "2|6")
	p.Expect("SELECT count(*) FROM cindex.a_as_of(30)", "3")
	alice.Expect("SELECT count(*) FROM a_as_of(30)", "3")
}

func TestRenameOntoARemovedIndexAndOntoARollup(t *testing.T) {
	p := refreshed(t, contracts("a", "creates", "", ""), contracts("b", "active", "", ""), pays("", paid))
	p.PartyRole(false, harness.Party)
	p.RemoveFilter("b")
	p.Install()
	if message := p.Status("b").Message; strings.Contains(message, "drop") || !strings.Contains(message, "only copy") {
		t.Errorf("the status of a removed index says: %s", message)
	}
	p.RemoveFilter("a")
	p.RemoveFilter("pays")
	apply(p, contracts("b", "creates", "", ""), renamed(pays("", byOwner("pays", "n = 'count()'")), "pays", "paid"))
	p.Expect("SELECT name, state, documents FROM cindex._status ORDER BY 1", "b|live|6", "b_removed|removed|2", "paid|live|4")
	p.Expect("TABLE cindex.pays ORDER BY 1", "alice|2", "bob|2")
	p.Expect("SELECT sum(amount) FROM cindex.paid", "15")
	p.Expect("TABLE cindex_internal.party_changes")
}
