package bench

import (
	"net/http"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// deliveries times `cindex serve` from its start until a loopback receiver has verified every event of an index.
func deliveries(t *testing.T, results *table) {
	p := inPlace(t, ledger(t, min(*records, 200_000)), lifecycleFilter)
	reinstall(p)
	p.Refresh()
	events, err := strconv.Atoi(p.Value("SELECT count(*) + count(_archived_at_offset) FROM cindex.holdings WHERE NOT _divulged_only"))
	must(t, err)
	round := 0
	times := interleave(*rounds, func() time.Duration {
		round++
		receiver := harness.NewReceiver(t, func(harness.Posted, http.Header) int { return http.StatusOK })
		p.ConfigureWebhooks(receiver.Subscription("round"+strconv.Itoa(round), "holdings", "beginning", ""))
		server := p.Start("serve", "--listen", "127.0.0.1:0")
		defer server.Stop(os.Interrupt)
		return timed(func() {
			for tenth := 1; tenth <= 10; tenth++ {
				receiver.Await(events * tenth / 10)
			}
		})
	})[0]
	results.figure(strconv.Itoa(events)+" events to one webhook", float64(events)/times.median().Seconds(), "/s", atLeast(2000))
}
