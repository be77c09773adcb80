package ingest_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/canton"
	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	rebuilt    = "SELECT index_name FROM cindex_internal.generations GROUP BY 1 HAVING count(*) > 1 ORDER BY 1"
	notCurrent = "SELECT index_name FROM cindex_internal.effective_states WHERE phase = 'serving' AND NOT current ORDER BY 1"
)

func assigned(offset int64, event harness.Event) canton.Element {
	return tx(offset, event.AssignedTo("B", 1))
}

// ingestAndLook adds updates, and checks which indexes the next look at the store takes out of service.
func ingestAndLook(t *testing.T, p *harness.Project, s *canton.Server, updates []canton.Element, doubted ...string) {
	t.Helper()
	s.Change(func() { s.Updates = append(s.Updates, updates...) })
	succeeds(t, p)
	p.Expect("SELECT count(cindex_internal.check_sources(version)) FROM cindex_internal.catalog", "1")
	p.Expect(notCurrent, doubted...)
	// With windows of one transaction, no two records meet in one by chance.
	p.Run("refresh", "--window", "1")
	p.Expect(notCurrent)
	p.Expect(rebuilt, doubted...)
	p.Run("verify")
}

func TestActivatedContractRebuildsItsIndexes(t *testing.T) {
	t.Parallel()
	p, s := harness.New(t), &canton.Server{Updates: []canton.Element{witnessed(1, "w"), tx(2, create("a"), harness.Create(coin, "c", "{}"))}}
	configure(p, s.Start(t), fromBeginning)
	succeeds(t, p)
	p.Install(ids("lives", "lifecycle", note)+"[rollups.total]\nvalues = { n = 'count()' }\n", ids("made", "creates", note), ids("coins", "lifecycle", coin))
	p.Refresh()

	ingestAndLook(t, p, s, []canton.Element{assigned(3, create("a")), assigned(4, create("new"))})
	p.Expect("SELECT n FROM cindex.total", "2")
	s.Change(func() { s.Updates = append(s.Updates, assigned(5, create("w"))) })
	succeeds(t, p)
	p.Refresh()
	p.Expect(rebuilt, "lives", "made")
	p.Expect("SELECT n FROM cindex.total", "3")
	p.Expect("SELECT id, _offset FROM cindex.made ORDER BY 1", "a|2", "new|4", "w|5")
	p.Run("verify")
}

func TestLateViewRebuildsTheIndexesThatReadBoth(t *testing.T) {
	t.Parallel()
	const first, last = "api:Api:Addressed", "api:Api:Valued"
	p := harness.New(t)
	s := &canton.Server{Release: "3.5", Interfaces: []string{first, titled, last}, Updates: []canton.Element{tx(1, create("a").WithView(titled, "{}"))}}
	configure(p, s.Start(t), fromBeginning+"interfaces = ['"+first+"', '"+titled+"', '"+last+"']")
	succeeds(t, p)
	p.Install(ids("titles", "active", titled), ids("addresses", "active", first),
		"version = 2\nname = 'views'\nsource = 'active'\nwhere = '.payload_type == \"interface\"'\n[select]\nid = '.contract_id'\n")
	p.Refresh()

	ingestAndLook(t, p, s, []canton.Element{tx(2, create("b")), assigned(3, create("a").WithView(last, "{}"))})
	p.Expect("SELECT id, _template_fqn FROM cindex.views", "a|"+titled)
	ingestAndLook(t, p, s, []canton.Element{assigned(4, create("a").WithView(first, "{}"))}, "views")
	p.Expect("SELECT id, _template_fqn FROM cindex.views", "a|"+first)
	p.Expect("SELECT id, _offset FROM cindex.addresses", "a|4")
}

func TestContractThatArrivesAfterAnExerciseRebuildsItsIndex(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	s := &canton.Server{Updates: []canton.Element{
		tx(1, create("a")), tx(2, harness.Exercise(note, "Read", "a", "{}", "{}")), tx(3, harness.Exercise(note, "Read", "far", "{}", "{}")),
	}}
	configure(p, s.Start(t), fromBeginning)
	succeeds(t, p)
	p.Install(ids("notes", "active", note),
		"version = 2\nname = 'reads'\nsource = 'exercises'\nwhere = '.choice_fqn == \""+note+":Read\"'\n[select]\nsigners = '.signatories | length'\n")
	p.Refresh()

	const signers = "SELECT _contract_id, signers::text FROM cindex.reads ORDER BY 1"
	ingestAndLook(t, p, s, []canton.Element{assigned(4, create("a")), assigned(5, create("new"))})
	p.Expect(signers, "a|1", "far|0")

	// A backfill brings the contract, at an offset with no transaction.
	configure(p, s, fromBeginning+"parties = ['alice', 'bob']")
	s.Change(func() { s.Active = []canton.Object{canton.Active(1, create("a")), canton.Active(1, create("far"))} })
	ingestAndLook(t, p, s, []canton.Element{tx(9, create("b"))}, "reads")
	p.Expect(signers, "a|1", "far|1")

	const revisions = "SELECT count(*) FROM " + harness.Schema + ".__cindex_revisions"
	p.Expect(revisions, "1")
	p.Owner.Exec("REVOKE SELECT ON __transactions FROM " + harness.Role)
	p.Expect(revisions, "0")
}
