package ingest_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/canton"
	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestKillLosesAndDuplicatesNothing(t *testing.T) {
	t.Parallel()
	// The contracts are large enough that a part of the snapshot commits before the stall.
	s := &canton.Server{End: 10, StallAfter: 95}
	for i := range 100 {
		s.Active = append(s.Active, canton.Active(5, harness.Create(note, fmt.Sprint("s", i), `{"text": "`+strings.Repeat("x", 100_000)+`"}`)))
	}
	p := harness.New(t)
	configure(p, s.Start(t), "")
	process := ingestLedger(p)
	p.Owner.Await("SELECT (count(*) > 0)::int FROM __contracts", "1")
	process.Stop(os.Kill)
	p.Owner.Expect("SELECT (SELECT count(*) FROM active()) + (SELECT count(*) FROM creates()) + count(*) FROM latest_checkpoint()", "0")

	s.Change(func() { s.Active, s.StallAfter, s.End = s.Active[80:], 0, 20 })
	succeeds(t, p)
	for round := range int64(3) {
		s.Change(func() {
			for i := range int64(700) {
				offset := 21 + round*700 + i
				s.Updates = append(s.Updates, tx(offset, create(fmt.Sprint(offset)), harness.Exercise(note, "Archive", fmt.Sprint(offset-1), "{}", "{}").Consuming()))
			}
		})
		before := p.Owner.Value("SELECT latest_offset()")
		process = ingestLedger(p, "--follow")
		// The second kill meets an open transaction, and the others follow a commit.
		if round == 1 {
			holder := p.Owner.Another()
			holder.Exec("BEGIN; LOCK TABLE __exercises IN SHARE MODE")
			p.Owner.Await("SELECT (count(*) > 0 OR latest_offset() > "+before+")::int FROM pg_locks WHERE NOT granted AND relation = '__exercises'::regclass", "1")
			process.Stop(os.Kill)
			holder.Exec("ROLLBACK")
			continue
		}
		p.Owner.Await("SELECT (latest_offset() > "+before+")::int", "1")
		process.Stop(os.Kill)
	}
	succeeds(t, p)
	p.Owner.Expect("SELECT count(*), count(DISTINCT contract_id), count(archived_at_ix), (SELECT count(*) FROM exercises()) FROM creates()", "2120|2120|2099|2100")
}

func TestFollowingOutlastsALostDatabaseConnection(t *testing.T) {
	t.Parallel()
	p, s := harness.New(t), &canton.Server{Updates: []canton.Element{tx(1, create("a"))}}
	configure(p, s.Start(t), fromBeginning)
	process := ingestLedger(p, "--follow")
	p.Owner.Await("SELECT count(*) FROM active()", "1")

	const waiting = " FROM pg_locks WHERE NOT granted AND relation = '__cindex_store'::regclass AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
	holder := p.Owner.Another()
	holder.Exec("BEGIN; LOCK TABLE __cindex_store IN EXCLUSIVE MODE")
	s.Change(func() { s.Updates = append(s.Updates, tx(2, create("b"))) })
	p.Owner.Await("SELECT count(*)"+waiting, "1")
	p.Owner.Exec("SELECT pg_terminate_backend(pid)" + waiting)
	process.AwaitOutput("writing to the store failed")
	holder.Exec("ROLLBACK")
	p.Owner.Await("SELECT string_agg(contract_id, ' ' ORDER BY contract_id) FROM creates()", "a b")
	if outcome := process.Stop(os.Interrupt); outcome.Code != 0 {
		t.Error(outcome)
	}
}

func witnessed(offset int64, id string) canton.Element {
	element := tx(offset, create(id))
	element.JSON = []byte(strings.Replace(string(element.JSON), `"acsDelta":true`, `"acsDelta":false`, 1))
	return element
}

func TestReassignmentsViewsAndCheckpoints(t *testing.T) {
	t.Parallel()
	s := &canton.Server{Release: "3.5", Interfaces: []string{titled}, Updates: []canton.Element{
		tx(1, create("moved").WithView(titled, `{"title": "t"}`), create("viewless").WithView(titled, "null")),
		canton.Update("OffsetCheckpoint", 1, canton.Object{}),
		tx(2, harness.Unassign(note, "moved", "sync", 1)),
		assigned(3, create("moved").WithView(titled, `{"title": "t"}`)),
		assigned(4, create("arrived")),
		witnessed(6, "outside"), assigned(7, create("outside")),
		canton.Update("OffsetCheckpoint", 50, canton.Object{}),
	}}
	p := harness.New(t)
	configure(p, s.Start(t), fromBeginning+"interfaces = ['"+titled+"']")
	if outcome := succeeds(t, p); !strings.Contains(outcome.Stderr, "could not compute a view") {
		t.Error(outcome)
	}
	p.Owner.Expect(active, "arrived", "moved", "outside", "viewless")
	p.Owner.Expect("SELECT activated_at_offset, divulged_only::int FROM active() WHERE contract_id = 'outside'", "7|0")
	p.Owner.Expect("SELECT contract_id FROM active('"+titled+"')", "moved")

	// The checkpoint, and not the last transaction, decides whether pruning has overtaken the store.
	s.Change(func() { s.Pruned, s.Updates = 50, append(s.Updates, tx(60, create("late"))) })
	succeeds(t, p)
	s.Change(func() { s.Pruned = 0 })
	p.Owner.Exec("SELECT reset_to_offset(1)")
	succeeds(t, p)
	p.Owner.Expect(active, "arrived", "late", "moved", "outside", "viewless")

	s.Change(func() { s.Pruned, s.End = 70, 80 })
	fails(t, ingestLedger(p), `needs offsets 61 to 70 of the participant: that history is pruned`)
	s.Change(func() { s.Pruned, s.End, s.Updates = 0, 5, nil })
	fails(t, ingestLedger(p), "reset or restored")
	s.Change(func() { s.ID = "other" })
	fails(t, ingestLedger(p), "cannot continue from participant participant::other")
	if err := p.TryIngestLines(harness.Lines(t, harness.Tx(99))); err == nil || !strings.Contains(err.Error(), "filled from participant") {
		t.Errorf("a file went into a participant's store: %v", err)
	}
}

func TestServeDeliversWebhooksWithoutPQS(t *testing.T) {
	t.Parallel()
	s := (&canton.Server{Release: "3.4", End: 1, Templates: []string{note}}).Start(t)
	p := harness.New(t, harness.NoStore)
	configure(p, s, "")
	p.Env = append(p.Env, "CINDEX_PQS_SCHEMA="+harness.Schema)
	process := ingestLedger(p, "--follow")
	process.AwaitOutput("following the participant")
	p.GrantReading()

	filter := "name = %q\nsource = %q\nversion = 2\nwhere = '%s == %q'\n[select]\nid = '.contract_id'\n"
	p.Install(fmt.Sprintf(filter, "titles", "active", ".template_fqn", titled), fmt.Sprintf(filter, "reads", "exercises", ".choice_fqn", note+":Read"))
	p.Admin.Exec("GRANT USAGE ON SCHEMA cindex_internal TO " + harness.OwnerRole + "; GRANT SELECT ON cindex_internal.definitions TO " + harness.OwnerRole)
	p.Owner.Await("SELECT count(*) FROM __exercise_tpe WHERE choice = 'Read'", "1")
	p.Refresh("reads")
	if state := p.Status("reads").State; state == "waiting" {
		t.Errorf("an index of a choice not yet exercised is %s", state)
	}
	receiver := harness.NewReceiver(t, func(harness.Posted, http.Header) int { return http.StatusOK })
	p.ConfigureWebhooks(receiver.Subscription("titles", "titles", "beginning", ""), receiver.Subscription("reads", "reads", "beginning", ""))
	p.Start("serve", "--listen", "127.0.0.1:0").AwaitOutput("http://127.0.0.1:")
	p.Start("refresh", "--follow")

	// The interface's package is uploaded while the stream is open.
	harness.Eventually(t, func() (err error) {
		if strings.Count(process.Stderr(), "following the participant") < 2 {
			err = fmt.Errorf("no second stream: %s", process.Stderr())
		}
		return err
	})
	s.Change(func() {
		s.Interfaces = []string{titled}
		s.Updates = []canton.Element{tx(2, create("c1").WithView(titled, "{}")), tx(3, harness.Exercise(note, "Read", "c1", "{}", "{}"))}
	})
	receiver.Await(2)
	p.Owner.Expect("SELECT consuming::int FROM exercises()", "0")
	if outcome := process.Stop(os.Interrupt); outcome.Code != 0 {
		t.Error(outcome)
	}
}
