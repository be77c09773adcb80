package serve_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var events = flag.Int("events", 0, "the size of the soak, which then also checks how soon work resumes; 0 is a small one")

// churn creates contracts, 100 to a transaction, and archives them in the next.
func churn(contracts int) (transactions []harness.Transaction) {
	for batch := range slices.Chunk(rand.New(rand.NewPCG(1, 1)).Perm(contracts), 100) {
		var creates, archives []harness.Event
		for _, n := range batch {
			creates, archives = append(creates, textNote(fmt.Sprint("c", n))), append(archives, archive(fmt.Sprint("c", n)))
		}
		offset := int64(len(transactions))
		transactions = append(transactions, harness.Tx(offset+1, creates...), harness.Tx(offset+2, archives...))
	}
	return transactions
}

func TestWebhookSoak(t *testing.T) {
	t.Parallel()
	total, kills := 600, 3
	if *events > 0 {
		total, kills = *events/2*2, 25
	}
	var mu sync.Mutex
	var requests atomic.Int64
	random := rand.New(rand.NewPCG(2, 2))
	receiver := harness.NewReceiver(t, func(harness.Posted, http.Header) int {
		requests.Add(1)
		mu.Lock()
		defer mu.Unlock()
		if random.Float64() < 0.3 {
			return http.StatusInternalServerError
		}
		return http.StatusOK
	})
	p := project(t, churn(total/2)...)
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", `, min_backoff = "10ms"`))

	harness.Binary(t)
	var slowest time.Duration
	for round := 1; round <= kills+1; round++ {
		start, before := time.Now(), requests.Load()
		process, _ := serve(t, p)
		harness.Eventually(t, func() error {
			if requests.Load() == before && receiver.Events() < total {
				return fmt.Errorf("no request since restart %d:\n%s", round, process.Stderr())
			}
			return nil
		})
		slowest = max(slowest, time.Since(start))
		receiver.Await(total * round / (kills + 1))
		if round <= kills {
			process.Stop(os.Kill)
		}
	}
	p.Await("SELECT count(*) FROM cindex_internal.deliveries WHERE state <> 'delivered'", "0")

	last, accepted := map[string]string{}, receiver.Accepted()
	for _, event := range accepted {
		if before := last[event.ContractID]; event.Kind == "archived" && before == "" || event.Kind == "created" && before == "archived" {
			t.Fatalf("%s: %s came after %q", event.ContractID, event.Kind, before)
		}
		last[event.ContractID] = event.Kind
	}
	if receiver.Events() != total || len(last) != total/2 {
		t.Errorf("%d events of %d contracts arrived, of %d", receiver.Events(), len(last), total)
	}
	t.Logf("%d events, %d requests, %d repeats, %d kills; work resumed within %v", total, requests.Load(), len(accepted)-total, kills, slowest)
	if *events > 0 && slowest > 5*time.Second {
		t.Errorf("work resumed after %v", slowest)
	}
}
