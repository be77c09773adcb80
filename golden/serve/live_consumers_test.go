package serve_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	secret       = "whsec_c3ludGhldGljIHNlY3JldCBmb3IgdGhlIHRlc3RzLi4="
	subscription = `[webhooks]
allow = ["127.0.0.1"]
[[subscriptions]]
name = "coins"
index = "coins"
start = "beginning"
webhook = { url = "http://%s/", secret_env = "WEBHOOK_SECRET" }
`
)

func TestGoConsumer(t *testing.T) {
	t.Parallel()
	testConsumer(t, goConsumer(t))
}

func goConsumer(t *testing.T) string {
	program := filepath.Join(t.TempDir(), "consumer")
	run(t, harness.Root(t), "go", "build", "-buildvcs=false", "-ldflags=-w", "-o", program, "./examples/consumers/go")
	return program
}

func run(t *testing.T, dir, program string, args ...string) {
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stdout, command.Stderr = dir, t.Output(), t.Output()
	must(t, command.Run())
}

func testConsumer(t *testing.T, program string, args ...string) {
	p := harness.New(t, oneCoin)
	p.Env = append(p.Env, "WEBHOOK_SECRET="+secret)
	consumer := p.StartCommand(p.Command(program, append(args, "127.0.0.1:0")...))
	address := addressOf(consumer)
	p.WriteFile("cindex.toml", fmt.Sprintf(subscription, address))
	addressOf(p.Start("serve", "--listen", "127.0.0.1:0"))
	consumer.AwaitOutput("created 1 old")
	commit(p, 2, mintFor("lost", "bob"))
	consumer.AwaitOutput("created 2 lost")
	p.Owner.Exec("SELECT reset_to_offset(1)")
	p.Refresh()
	commit(p, 2, mintFor("found", "bob"))
	consumer.AwaitOutput("created 2 found")

	for _, c := range []struct {
		id, secret string
		age        time.Duration
		status     int
	}{
		{"stale", secret, 6 * time.Minute, http.StatusUnauthorized},
		{"forged", "whsec_YW5vdGhlciBzeW50aGV0aWMgc2VjcmV0", 0, http.StatusUnauthorized},
		{"twice", secret, 0, http.StatusNoContent},
		{"twice", secret, 0, http.StatusNoContent},
	} {
		if got := deliver(t, p.ServerAt(address), c.id, c.secret, time.Now().Add(-c.age)); got != c.status {
			t.Errorf("the event %s got status %d, not %d", c.id, got, c.status)
		}
	}
	consumer.AwaitOutput("ignored a repeat of twice")
	var got []string
	for line := range strings.Lines(consumer.Stop(os.Kill).Stdout) {
		summary, _, _ := strings.Cut(line, "{")
		got = append(got, strings.TrimSpace(summary))
	}
	if want := "created 1 old|created 2 lost|rewound 1: undid 1|created 2 found|created 9 twice"; strings.Join(got, "|") != want {
		t.Errorf("the consumer printed %q, not %q", got, want)
	}
}

func deliver(t *testing.T, consumer *harness.Server, id, secret string, at time.Time) (status int) {
	body := fmt.Sprintf(`{"id": %q, "kind": "created", "index": "coins", "offset": 9, "contract_id": %[1]q, "document": {}}`, id)
	webhook, err := standardwebhooks.NewWebhook(secret)
	must(t, err)
	signature, err := webhook.Sign(id, at, []byte(body))
	must(t, err)
	header := http.Header{"Webhook-Id": {id}, "Webhook-Timestamp": {strconv.FormatInt(at.Unix(), 10)}, "Webhook-Signature": {signature}}
	return consumer.Do(http.MethodPost, "/", body, header).Status
}
