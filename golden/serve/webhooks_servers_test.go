package serve_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// expectWebhook waits until `cindex status` shows the only webhook in a state, with some words in its message.
func expectWebhook(t *testing.T, p *harness.Project, state, words string) runtime.WebhookStatus {
	t.Helper()
	harness.Eventually(t, func() error {
		webhooks, err := p.Database().Webhooks(t.Context())
		if err == nil && (len(webhooks) != 1 || string(webhooks[0].State) != state || !strings.Contains(webhooks[0].Message, words)) {
			err = fmt.Errorf("want %s with %q: %+v", state, words, webhooks)
		}
		return err
	})
	var status struct{ Webhooks []runtime.WebhookStatus }
	must(t, json.Unmarshal([]byte(p.Run("status", "--json").Stdout), &status))
	if len(status.Webhooks) != 1 || string(status.Webhooks[0].State) != state {
		t.Fatalf("want %s: %+v", state, status)
	}
	return status.Webhooks[0]
}

func TestDeliveryGoesOnAfterARollback(t *testing.T) {
	t.Parallel()
	changed, _ := switchable(t, 200, all)
	ended, _ := switchable(t, 200, all)
	p := project(t, harness.Tx(1, textNote("a")))
	p.ConfigureWebhooks(changed.Subscription("changed", "notes", "beginning", ""), ended.Subscription("ended", "notes", "beginning", ""))
	old, _ := serve(t, p)
	p.Await(states, "a created delivered", "a created delivered")

	p.ConfigureWebhooks(changed.Subscription("changed", "notes", "beginning", `, timeout = "5s"`))
	rolledBack, _ := serve(t, p)
	// For as long as the later server runs, the earlier one leaves its settings alone.
	p.Await("SELECT bool_and(seen_at > claimed_at + interval '12 seconds') FROM cindex_internal.subscriptions", "t")
	p.Expect("SELECT revision FROM cindex_internal.subscriptions", "2", "2")
	rolledBack.Stop(os.Kill)
	p.Ingest(harness.Tx(2, archive("a")))
	p.Refresh()
	expectAccepted(t, changed, "a created", "a archived")
	expectAccepted(t, ended, "a created", "a archived")
	old.AwaitOutput("stores its own settings again")
}

func TestAServerThatRefusesToStartStoresNothing(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 200, all)
	p := project(t, harness.Tx(1, textNote("a")))
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", ""))
	p.Run("subscriptions", "--store")
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", `, timeout = "5s"`))
	if out := p.TryRun("serve", "--refresh", "--listen", "127.0.0.1:0", "--pqs-schema", "absent"); out.Code != 1 {
		t.Error(out)
	}
	p.Expect("SELECT revision FROM cindex_internal.subscriptions", "1")
}

func TestAWebhookThatNobodyDeliversSaysSo(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 200, all)
	p := project(t, harness.Tx(1, textNote("a")))
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", ""))
	process, server := serve(t, p)
	p.Await(states, "a created delivered")
	if w := expectWebhook(t, p, "enabled", ""); w.Lag != 0 || w.LagSeconds != 0 || w.Message != "" {
		t.Errorf("%+v", w)
	}
	p.Run("doctor")

	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", `, timeout = "5s"`))
	p.Run("subscriptions", "--store")
	p.Ingest(harness.Tx(8, textNote("b")))
	p.Refresh()
	if w := expectWebhook(t, p, "unserved", "no running server"); w.Lag != 7 || w.LagSeconds <= 0 || w.Pending != 0 {
		t.Errorf("%+v", w)
	}
	if out := p.Run("status").Stdout; !strings.Contains(out, "all: no running server") {
		t.Error(out)
	}
	if out := p.TryRun("doctor"); out.Code != 1 || !strings.Contains(out.Stdout, "unserved; lag 7") {
		t.Error(out)
	}
	metrics := server.Get("/v1/metrics").Body
	for _, series := range []string{`cindex_webhook_state{state="unserved",subscription="all"} 1`, `cindex_webhook_lag_offsets{subscription="all"} 7`} {
		if !strings.Contains(metrics, series) {
			t.Errorf("the metrics lack %s", series)
		}
	}
	process.AwaitOutput("a webhook is stuck")
	expectAccepted(t, receiver, "a created")
}

func TestAWebhooksURLFromTheEnvironment(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 200, all)
	p := project(t, harness.Tx(1, textNote("a")))
	const hook = "[[subscriptions]]\nname = 'all'\nindex = 'notes'\nstart = 'beginning'\nwebhook = { url_env = 'HOOK_URL', secret_env = 'WEBHOOK_SECRET'%s }"
	refused := func(words string, args ...string) {
		t.Helper()
		if out := p.TryRun(args...); out.Code != 1 || !strings.Contains(out.Stderr, words) {
			t.Errorf("%s: %s", args, out)
		}
	}
	p.ConfigureWebhooks(fmt.Sprintf(hook, ", url = '"+receiver.URL+"'"))
	refused("only one of", "subscriptions")
	p.ConfigureWebhooks(fmt.Sprintf(hook, ""))
	p.Run("events", "--subscription", "all")
	refused("`url_env` names is empty", "serve", "--listen", "127.0.0.1:0")
	refused("`url_env` names is empty", "subscriptions", "--store")

	p.Env = append(p.Env, "HOOK_URL="+receiver.URL+"/hush\n")
	serve(t, p)
	expectAccepted(t, receiver, "a created")
	p.Expect("SELECT settings #>> '{webhook,origin}', settings::text LIKE '%hush%' FROM cindex_internal.subscriptions", receiver.URL+"|f")
}
