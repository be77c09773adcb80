package serve_test

import (
	"os"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const noteRows = "SELECT count(*) FROM cindex.notes"

// expiring has three events, of which the first two are past the retention of briefNotes.
func expiring() []harness.Transaction {
	return []harness.Transaction{harness.Tx(10, textNote("a")), harness.Tx(20, archive("a")), harness.Tx(40, textNote("b"))}
}

func TestRetentionKeepsTheRowsOfDeadLetters(t *testing.T) {
	t.Parallel()
	receiver, status := switchable(t, 500, func(e harness.Posted) bool { return e.Kind == "archived" })
	p := harness.New(t)
	p.Install(briefNotes)
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", ", max_attempts = 1"))
	p.Ingest(expiring()...)
	p.Run("refresh")
	serve(t, p)
	p.Await(states, "a created delivered", "a archived dead", "b created delivered")
	p.Await("SELECT through FROM cindex_internal.holds", "19")
	p.Run("prune")
	p.Expect(noteRows, "2")
	status.Store(200)
	p.Run("deliveries", "retry", p.Value("SELECT id FROM cindex_internal.deliveries WHERE state = 'dead'"))
	receiver.Await(3)
	p.Await("SELECT through FROM cindex_internal.holds", "40")
	p.Run("prune")
	p.Expect(noteRows, "1")
}

func TestAMigrationHoldsRetentionForANewWebhook(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 200, all)
	hook := receiver.Subscription("all", "notes", "beginning", "")
	migrated := func() *harness.Project {
		p := harness.New(t)
		p.WriteFilters(briefNotes)
		p.ConfigureWebhooks(hook)
		p.Run("compile", "filters", "migrations")
		p.Migrate()
		// From here on, nothing that runs has heard of the webhook.
		p.ConfigureWebhooks("[[subscriptions]]\nname = 'other'\nindex = 'notes'\n")
		p.Ingest(expiring()...)
		p.Exec("CALL cindex.refresh()")
		process, _ := serve(t, p)
		process.Stop(os.Interrupt)
		p.Run("prune")
		p.Expect(noteRows, "2")
		expectWebhook(t, p, "unserved", "no server has started it")
		return p
	}
	p := migrated()
	p.ConfigureWebhooks(hook)
	serve(t, p)
	receiver.Await(3)
	p.Await("SELECT through FROM cindex_internal.current_holds", "40")

	for _, release := range []func(*harness.Project){
		func(p *harness.Project) { p.Run("subscriptions", "--store") },
		func(p *harness.Project) { p.Run("compile", "filters", "migrations"); p.Migrate() },
	} {
		p = migrated()
		release(p)
		p.Exec("CALL cindex.refresh()")
		p.Expect(noteRows, "1")
		if out := p.Run("status").Stdout; strings.Contains(out, "unserved") {
			t.Error(out)
		}
	}
}

func TestARefreshHoldsRetentionForItsWebhooks(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 200, all)
	p := harness.New(t)
	p.Install(briefNotes)
	p.Ingest(expiring()...)
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", ""))
	p.Run("refresh")
	p.Expect(noteRows, "2")
	serve(t, p)
	receiver.Await(3)
}

func TestAHoldOutlastsAServerThatLacksItsWebhook(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 200, all)
	p := harness.New(t)
	p.Install(briefNotes)
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", ""))
	p.Run("subscriptions", "--store")
	p.ConfigureWebhooks("[[subscriptions]]\nname = 'other'\nindex = 'notes'\n")
	serve(t, p)
	p.Ingest(expiring()...)
	p.Run("refresh")
	p.Expect(noteRows, "2")
	p.Exec("UPDATE cindex_internal.holds SET ends_at = ends_at - interval '1 day'")
	p.Run("prune")
	p.Expect(noteRows, "1")
}
