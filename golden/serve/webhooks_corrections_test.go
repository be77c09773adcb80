package serve_test

import (
	"os"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestAQueuedArchiveIsSentAfterARedaction(t *testing.T) {
	t.Parallel()
	receiver, status := switchable(t, 500, func(e harness.Posted) bool { return e.Kind == "archived" })
	p := project(t, harness.Tx(10, textNote("a")), harness.Tx(20, archive("a")))
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", ", max_attempts = 1"))
	serve(t, p)
	p.Await(states, "a created delivered", "a archived dead")
	p.Owner.Exec("SELECT redact_contract('a', 'request')")
	p.Refresh()
	status.Store(200)
	p.Run("deliveries", "retry", p.Value("SELECT id FROM cindex_internal.deliveries WHERE state = 'dead'"))
	expectAccepted(t, receiver, "a created", "a archived")
	if body := receiver.Accepted()[1].Body; !strings.Contains(body, `"reason":"redacted"`) || !strings.HasSuffix(body, `"document":null}`) {
		t.Error(body)
	}
}

func TestRetentionWaitsForTheRowsThatAChangeBringsIn(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 200, all)
	p := harness.New(t)
	p.Install(strings.Replace(briefNotes, `Note"`, `Note" and .payload.text == "about b"`, 1))
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", ""))
	p.Ingest(expiring()...)
	p.Run("refresh")
	process, _ := serve(t, p)
	p.Await("SELECT through FROM cindex_internal.holds", "40")
	process.Stop(os.Interrupt)

	change(p, briefNotes)
	p.Expect(noteRows, "2")
	serve(t, p)
	expectAccepted(t, receiver, "b created", "a created", "a archived")
	p.Await("SELECT through, corrected > 0 FROM cindex_internal.holds", "40|t")
	p.Run("prune")
	p.Expect(noteRows, "1")
}

func TestAWebhookIsRewoundAfterARestore(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 200, all)
	p := harness.New(t)
	p.Ingest(payment(10, "1"))
	change(p, pays)
	p.ConfigureWebhooks(receiver.Subscription("all", "pays", "beginning", ""))
	deliver := func(delivered string, transactions ...harness.Transaction) {
		p.Ingest(transactions...)
		p.Refresh()
		process, _ := serve(t, p)
		p.Await("SELECT delivered FROM cindex_internal.webhooks", delivered)
		process.Stop(os.Interrupt)
	}
	deliver("1")
	restore := p.Backup()
	deliver("2", payment(20, "2"))
	restore()
	deliver("3", payment(20, "7"))
	expectAccepted(t, receiver, "rules exercised", "rules exercised", "rewound", "rules exercised")
	if receiver.Events() != 4 {
		t.Error("two payments have one id")
	}
}
