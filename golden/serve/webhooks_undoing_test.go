package serve_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestARetractionIsNotRetriedAfterItsReplacement(t *testing.T) {
	p := corrected(t, owned("creates", ofAlice, amountColumn))
	receiver, _ := switchable(t, 500, func(e harness.Posted) bool { return e.Kind == "retracted" && e.ContractID == "a1" })
	p.ConfigureWebhooks(receiver.Subscription("all", "ious", "beginning", ""))
	serve(t, p)
	receiver.Await(2)
	change(p, owned("creates", ofAlice, netColumn))
	receiver.Await(4)
	id := p.Value("SELECT id FROM cindex_internal.deliveries WHERE kind = 'retracted' AND contract_id = 'a1'")
	p.Run("deliveries", "give-up", id)
	receiver.Await(5)
	p.Await(stillPending, "0")
	if out := p.TryRun("deliveries", "retry", id); out.Code != 1 || !strings.Contains(out.Stderr, "would undo") {
		t.Error(out)
	}
	if out := p.TryRun("status", "--check"); out.Code != 1 || !strings.Contains(out.Stderr+out.Stdout, "has dead letters") {
		t.Error(out)
	}
}

func TestARewindIsNotRetriedAfterLaterEvents(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 500, func(e harness.Posted) bool { return e.Kind == "rewound" })
	p := harness.New(t)
	p.Ingest(payment(10, "1"), harness.Tx(20))
	change(p, pays)
	p.ConfigureWebhooks(receiver.Subscription("all", "pays", "beginning", ""))
	serve(t, p)
	receiver.Await(1)
	p.Owner.Exec("SELECT reset_to_offset(10)")
	p.Refresh()
	p.Ingest(payment(30, "7"))
	p.Refresh()
	p.Await(stillPending, "2")
	id := p.Value("SELECT id FROM cindex_internal.deliveries WHERE kind = 'rewound'")
	p.Run("deliveries", "give-up", id)
	receiver.Await(2)
	p.Await(stillPending, "0")
	if out := p.TryRun("deliveries", "retry", id); out.Code != 1 || !strings.Contains(out.Stderr, "would undo") {
		t.Error(out)
	}
	expectBooks(t, receiver, "rules@10:0", "rules@30:0")
}

func TestAQueuedArchiveOfAnOlderContractOutlivesAChange(t *testing.T) {
	p := corrected(t, owned("active", ofAlice, amountColumn))
	receiver, status := switchable(t, 500, all)
	p.ConfigureWebhooks(receiver.Subscription("all", "ious", "now", ""))
	process, _ := serve(t, p)
	p.Await("SELECT count(*) FROM cindex_internal.webhooks", "1")
	p.Ingest(harness.Tx(60, harness.Archive(iou, "a1")))
	p.Refresh()
	p.Await(states, "a1 archived pending")
	process.Stop(os.Interrupt)
	change(p, owned("active", ofAlice, netColumn))
	p.Ingest(harness.Tx(70, holding("a3", "alice")))
	p.Refresh()
	status.Store(200)
	serve(t, p)
	p.Await("SELECT state FROM cindex_internal.deliveries WHERE contract_id = 'a3'", "delivered")
	p.Await(stillPending, "0")
	if !slices.ContainsFunc(receiver.Accepted(), func(e harness.Posted) bool { return e.Kind == "archived" }) {
		t.Errorf("the archive of a1 never came: %q", p.Rows(states))
	}
}

func TestAReplayWaitsForARewind(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 200, all)
	p := harness.New(t)
	p.Ingest(payment(10, "1"), harness.Tx(20))
	change(p, pays)
	p.ConfigureWebhooks(receiver.Subscription("all", "pays", "beginning", ""))
	process, _ := serve(t, p)
	p.Await("SELECT delivered FROM cindex_internal.webhooks", "1")
	process.Stop(os.Interrupt)
	p.Owner.Exec("SELECT reset_to_offset(10)")
	p.Refresh()
	p.Ingest(payment(30, "7"))
	p.Refresh()
	if out := p.TryRun("deliveries", "replay", "all", "--from", "11", "--to", "30"); out.Code != 1 || !strings.Contains(out.Stderr, "yet to queue") {
		t.Error(out)
	}
	serve(t, p)
	p.Await("SELECT state FROM cindex_internal.deliveries WHERE NOT replay AND \"offset\" = 30", "delivered")
	expectBooks(t, receiver, "rules@10:0", "rules@30:0")
}

func TestReplayedRowsAreCorrected(t *testing.T) {
	p := corrected(t, owned("creates", ofAll, amountColumn))
	receiver, _ := switchable(t, 200, all)
	p.ConfigureWebhooks(receiver.Subscription("all", "ious", "now", ""))
	serve(t, p)
	p.Await("SELECT count(*) FROM cindex_internal.webhooks", "1")
	p.Run("deliveries", "replay", "all", "--from", "1", "--to", "50")
	receiver.Await(4)
	change(p, owned("creates", ofAlice, amountColumn))
	p.Ingest(harness.Tx(70, holding("a3", "alice")))
	p.Refresh()
	p.Await("SELECT state FROM cindex_internal.deliveries WHERE contract_id = 'a3'", "delivered")
	p.Await(stillPending, "0")
	expectBooks(t, receiver, "a1", "a2", "a3")
}

func TestARunningServerFollowsARenamedIndex(t *testing.T) {
	filter := owned("creates", ofAlice, amountColumn)
	p := corrected(t, filter)
	receiver, _ := switchable(t, 200, all)
	p.ConfigureWebhooks(receiver.Subscription("all", "ious", "beginning", ""))
	serve(t, p)
	receiver.Await(2)
	change(p, named("'deposits'\nrenamed_from = 'ious'", filter), owned("creates", ofBob, amountColumn))
	p.Ingest(harness.Tx(60, holding("a3", "alice"), holding("b3", "bob")))
	p.Refresh()
	receiver.Await(3)
	expectBooks(t, receiver, "a1", "a2", "a3")
	if body := receiver.Accepted()[2].Body; !strings.Contains(body, `"index":"deposits","feed":"ious"`) {
		t.Error(body)
	}
}

func TestARetractionHoldsUpNoOtherOwner(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 500, atOffset(2))
	p := deposits(t, harness.Tx(2, deposit("rules", "ann")), harness.Tx(3, deposit("rules", "bo")))
	p.ConfigureWebhooks(receiver.Subscription("all", "deposits", "beginning", "") + "order_by = 'owner'")
	serve(t, p)
	receiver.Await(1)
	p.Run("redact", "3:0")
	p.Ingest(harness.Tx(4, deposit("rules", "cy")), harness.Tx(5, deposit("other", "di")))
	p.Refresh()
	p.Await(byOffset, "2 pending", "3 delivered", "3 delivered", "4 delivered", "5 delivered")
}

func TestAWebhookOfManyPartiesHearsOfNoOther(t *testing.T) {
	p := corrected(t, owned("creates", ofAll, amountColumn))
	receiver, _ := switchable(t, 200, all)
	configure := func(others int) {
		parties := "parties = ['alice'"
		for i := range others {
			parties += fmt.Sprintf(", 'customer%d'", i)
		}
		p.ConfigureWebhooks(receiver.Subscription("all", "ious", "beginning", "") + parties + "]\n")
	}
	configure(300)
	process, _ := serve(t, p)
	p.Await("SELECT delivered FROM cindex_internal.webhooks", "2")
	process.Stop(os.Interrupt)
	change(p, owned("creates", ofAlice, amountColumn))
	p.Ingest(harness.Tx(70, holding("a3", "alice")))
	p.Refresh()
	configure(301)
	serve(t, p)
	p.Await("SELECT state FROM cindex_internal.deliveries WHERE contract_id = 'a3'", "delivered")
	p.Await(stillPending, "0")
	for _, e := range receiver.Accepted() {
		if strings.HasPrefix(e.ContractID, "b") {
			t.Errorf("it was told of bob's row: %s", e.Body)
		}
	}
}

func TestASwapWaitsForOwedCreatesThatArePruned(t *testing.T) {
	t.Parallel()
	for name, filter := range map[string]string{
		"a column": owned("active", ofAlice, "amount = 'decimal(.payload.amount // .payload.net)'"),
		"where":    owned("active", ofAll, amountColumn),
	} {
		t.Run(name, func(t *testing.T) {
			p := corrected(t, owned("active", ofAlice, amountColumn))
			receiver, status := switchable(t, 500, all)
			p.ConfigureWebhooks(receiver.Subscription("all", "ious", "beginning", ""))
			process, _ := serve(t, p)
			p.Await(stillPending, "3")
			process.Stop(os.Interrupt)
			p.Owner.Exec("SELECT prune_archived_to_offset(40)")
			p.Install(filter)
			if err := p.TryRefresh(runtime.RefreshOptions{}); err == nil || !strings.Contains(err.Error(), "webhook all has yet to deliver") {
				t.Fatal(err)
			}
			status.Store(200)
			serve(t, p)
			p.Await("SELECT through FROM cindex_internal.holds", "50")
			p.Refresh()
			for _, e := range receiver.Accepted() {
				if e.ContractID == "a2" && e.Kind == "created" {
					if amount := harness.ParseEntry(t, []byte(e.Body)).Document["amount"]; amount != "5" {
						t.Errorf("the deposit of 5 came with the amount %v", amount)
					}
					return
				}
			}
			t.Errorf("the create of a2 never came: %q", p.Rows(states))
		})
	}
}

func TestAWebhookOnARemovedIndexIsStalled(t *testing.T) {
	p := corrected(t, owned("creates", ofAlice, amountColumn))
	receiver, _ := switchable(t, 200, all)
	p.ConfigureWebhooks(receiver.Subscription("all", "ious", "beginning", ""))
	p.RemoveFilter("ious")
	p.Install(named("'bobs'", owned("creates", ofBob, amountColumn)))
	p.Ingest(harness.Tx(60, holding("a3", "alice")))
	p.Refresh()
	serve(t, p)
	p.Await("SELECT delivered FROM cindex_internal.webhooks", "2")
	expectWebhook(t, p, "stalled", "the filter of index ious was removed")
}
