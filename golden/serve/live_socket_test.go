package serve_test

import (
	"context"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var long = flag.Bool("long", false, "also wait for the server's time-outs to pass")

// subscribe returns a function that skips heartbeats, and gives the next message or the close code.
func subscribe(t *testing.T, server *harness.Server, query string) (next func() string) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	t.Cleanup(cancel)
	conn, _, err := websocket.Dial(ctx, server.URL+"/graphql", &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}})
	must(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	for _, message := range []string{
		`{"type": "connection_init"}`,
		`{"type": "subscribe", "id": "events", "payload": {"query": "` + query + `"}}`,
		`{"type": "subscribe", "id": "ready", "payload": {"query": "{ __typename }"}}`,
	} {
		must(t, conn.Write(ctx, websocket.MessageText, []byte(message)))
	}
	next = func() string {
		for {
			if _, data, err := conn.Read(ctx); err != nil {
				return websocket.CloseStatus(err).String()
			} else if !strings.Contains(string(data), `"pong"`) {
				return string(data)
			}
		}
	}
	for _, want := range []string{"connection_ack", "Query", "complete"} {
		contains(t, next(), want)
	}
	return next
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Fatalf("got %s, which lacks %s", got, want)
	}
}

func TestSocketFollowsEveryIndexAResetAndAShutdown(t *testing.T) {
	t.Parallel()
	p := harness.New(t, oneCoin)
	process := p.Start("serve", "--listen", "127.0.0.1:0")
	next := subscribe(t, p.ServerAt(addressOf(process)), "subscription { contractEvents { kind index document } }")
	commit(p, 2, mintFor("a", "alice"))
	contains(t, next(), `"kind":"created","index":"coins","document":{`)
	p.Owner.Exec("SELECT reset_to_offset(1)")
	p.Refresh()
	contains(t, next(), `"kind":"rewound","index":"coins","document":null`)
	if outcome := process.Stop(os.Interrupt); outcome.Code != 0 {
		t.Error(outcome)
	}
	contains(t, next(), "GoingAway")
}

func TestContractEventsLeaveOutTransactions(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(1, mintFor("first", "alice")))
	p.Install(ownedCoins, "name = 'all_transactions'\nsource = 'transactions'\nversion = 2\n[select]\nid = '.transaction_id'\n")
	p.Refresh()
	next := subscribe(t, p.Serve(), "subscription { contractEvents { index } }")
	commit(p, 2, mintFor("a", "alice"))
	commit(p, 3, mintFor("b", "alice"))
	contains(t, next(), `"index":"coins"`)
	contains(t, next(), `"index":"coins"`)
}

func TestConnectionsOutliveTheServersTimeouts(t *testing.T) {
	if !*long {
		t.Skip("run `make test-streams`")
	}
	t.Parallel()
	p := harness.New(t, oneCoin)
	server := p.Serve()
	s, next := openStream(t, server, ""), subscribe(t, server, "subscription { coins { contractId } }")
	// The sixth id is the fifth heartbeat's, 75 s in.
	for ids := 0; ids < 6; {
		line, err := s.lines.ReadString('\n')
		if must(t, err); strings.HasPrefix(line, "id: ") {
			ids++
		}
	}
	commit(p, 2, mintFor("late", "alice"))
	s.expect("created 2 late")
	contains(t, next(), "late")
}
