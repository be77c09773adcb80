//go:build npm

package serve_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const subscribed = `ready
coins [{"kind":"created","offset":"5","document":{"_contract_id":"a5","amount":"0.0000000001","choices":{"nodes":[]}}},` + second + `]
contracts [{"kind":"archived","contractId":"a1x"}]
party [{"kind":"created","contractId":"a1x"},{"kind":"exercised","contractId":"a1x"}]
resumed [` + second + `]
cursor "invalid_cursor"
cost "limit_exceeded"
token 4403
origin "Unexpected server response: 403"
expiry 4403
many "limit_exceeded"
`

const second = `{"kind":"created","offset":"5","document":{"_contract_id":"a1x","amount":"2","choices":{"nodes":[{"choice":"Spend"}]}}}`

func TestNPMSubscriptions(t *testing.T) {
	installClient(t)
	p := harness.New(t, coinLedger)
	url := strings.Replace(p.ServeAuth().URL, "http", "ws", 1) + "/graphql"
	claims := jwt.MapClaims{"sub": "brief", "exp": time.Now().Add(3 * time.Second).Unix()}
	brief, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(harness.Secret))
	must(t, err)
	p.Env = append(p.Env, "TOKEN="+p.Token("reader", "alice", "dave"), "BRIEF_TOKEN="+brief)
	script, err := filepath.Abs(clientFolder + "/subscribe.js")
	must(t, err)
	node := p.StartCommand(p.Command("node", script, url))
	node.AwaitOutput("ready")
	p.Ingest(
		harness.Tx(5, mint("b5", "bob", "1").ObservedBy("erin"), mint("a5", "alice", "0.0000000001"), mint("a1x", "alice", "2").ObservedBy("dave")),
		harness.Tx(6, exerciseCoin("a1x", "Spend").Consuming()),
	)
	// The relation's target goes first, so that the events find their related rows.
	p.Refresh("exercises")
	p.Refresh()
	node.AwaitOutput("many")
	if got := node.Wait(); got.Stdout != subscribed {
		t.Errorf("want:\n%s\ngot %s", subscribed, got)
	}
}

func TestSubscriptionOverHTTPIsRefused(t *testing.T) {
	got := ask(harness.New(t, coinLedger).Serve(), `subscription { coins { id } }`, "")
	if got.Status != http.StatusBadRequest || !strings.Contains(got.Body, "WebSocket") {
		t.Errorf("%d %s", got.Status, got.Body)
	}
}
