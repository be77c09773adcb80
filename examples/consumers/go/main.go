// Command consumer receives cindex webhooks, and prints each event once.
//
//	WEBHOOK_SECRET=whsec_… go run ./examples/consumers/go 127.0.0.1:9000
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const maxBodyBytes = 16 << 20

type event struct {
	ID         string          `json:"id"`
	Kind       string          `json:"kind"`
	Index      string          `json:"index"`
	Feed       string          `json:"feed"`
	Offset     int64           `json:"offset"`
	NodeID     int             `json:"node_id"`
	ContractID string          `json:"contract_id"`
	Document   json.RawMessage `json:"document"`
}

// consumer keeps its state in memory. Keep yours in your database, and store an
// event's id in the same transaction as its effects.
type consumer struct {
	webhook *standardwebhooks.Webhook

	mu      sync.Mutex
	seen    map[string]bool
	applied map[string]event
}

func main() {
	webhook, err := standardwebhooks.NewWebhook(os.Getenv("WEBHOOK_SECRET"))
	if err != nil || len(os.Args) != 2 {
		log.Fatal("usage: WEBHOOK_SECRET=whsec_… consumer HOST:PORT")
	}
	listener, err := net.Listen("tcp", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("listening on http://%s", listener.Addr())
	handler := &consumer{webhook: webhook, seen: map[string]bool{}, applied: map[string]event{}}
	server := &http.Server{Handler: http.MaxBytesHandler(handler, maxBodyBytes), ReadTimeout: 30 * time.Second}
	log.Fatal(server.Serve(listener))
}

func (c *consumer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, "the body is too large or incomplete", http.StatusBadRequest)
		return
	}
	// Verify the bytes as they came. This also refuses a timestamp more than five minutes off.
	if err := c.webhook.Verify(body, r.Header); err != nil {
		http.Error(w, "the signature is wrong or stale", http.StatusUnauthorized)
		return
	}
	var e event
	if err := json.Unmarshal(body, &e); err != nil || e.ID == "" {
		http.Error(w, "the body is not an event", http.StatusBadRequest)
		return
	}
	// Answer only once the event is stored: cindex does not send it again after a 2xx.
	c.apply(e)
	w.WriteHeader(http.StatusNoContent)
}

func (c *consumer) apply(e event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// An index that is renamed keeps its feed.
	e.Index = cmp.Or(e.Feed, e.Index)
	switch {
	case c.seen[e.ID]:
		log.Printf("ignored a repeat of %s", e.ID)
	case e.Kind == "rewound":
		// The ledger was reset: what came after this offset did not happen. Its replacement has new ids.
		before := len(c.applied)
		maps.DeleteFunc(c.applied, func(_ string, old event) bool { return old.Index == e.Index && old.Offset > e.Offset })
		fmt.Printf("rewound %d: undid %d\n", e.Offset, before-len(c.applied))
	case e.Kind == "retracted":
		// The row has left the index. An exercise is known by its position, and any other row by its contract.
		before := len(c.applied)
		maps.DeleteFunc(c.applied, func(_ string, old event) bool {
			return old.Index == e.Index && old.ContractID == e.ContractID && (old.Kind != "exercised" || old.Offset == e.Offset && old.NodeID == e.NodeID)
		})
		fmt.Printf("retracted %s: undid %d\n", e.ContractID, before-len(c.applied))
	default:
		c.applied[e.ID] = e
		fmt.Printf("%s %d %s %s\n", e.Kind, e.Offset, e.ContractID, e.Document)
	}
	c.seen[e.ID] = true
}
