package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const scanFilter = `version = 2
name = "coins"
from = "scan"
source = "lifecycle"
where = '.template_fqn == "app:Main:Coin"'
[select]
owner = '.payload.owner'
`

// scanUpdate spends a coin, creates the next, and creates a coupon that no filter needs.
const scanUpdate = `{"update_id":"1220%064[1]d","migration_id":0,"workflow_id":"","record_time":%[3]q,"effective_at":%[3]q,"synchronizer_id":"global",
"root_event_ids":["0"],"events_by_id":{
"0":{"event_type":"exercised_event","contract_id":"%0138[2]d","template_id":"0abc:Main:Coin","package_name":"app","choice":"Spend","consuming":true,
"choice_argument":{"to":%[4]q},"exercise_result":{},"acting_parties":[%[4]q],"child_event_ids":["1","2"],"interface_id":null},
"1":{"event_type":"created_event","contract_id":"%0138[1]d","template_id":"0abc:Main:Coin","package_name":"app","created_at":%[3]q,
"create_arguments":{"owner":%[4]q,"dso":%[4]q,"amount":"%[1]d.0000000000"},"signatories":[%[4]q],"observers":[]},
"2":{"event_type":"created_event","contract_id":"c%0137[1]d","template_id":"0abc:Main:Coupon","package_name":"app","created_at":%[3]q,
"create_arguments":{"owner":%[4]q},"signatories":[%[4]q],"observers":[]}}}`

// ingestScan reads a synthetic history, and one a quarter as long to compare their memory.
func ingestScan(t *testing.T, results *table) {
	var peak [2]float64
	read := func(size int, peak *float64) func() time.Duration {
		return func() time.Duration {
			server := httptest.NewServer(syntheticScan(size))
			defer server.Close()
			p := harness.New(t, harness.NoStore)
			p.Install(scanFilter)
			took, megabytes := command(t, p, "ingest", "scan", "--url", server.URL)
			p.Expect("SELECT count(*), count(archived_at_ix) FROM cindex_scan.__contracts", fmt.Sprintf("%d|%d", size, size-1))
			*peak = max(*peak, megabytes)
			return took
		}
	}
	size := ingestTransactions()
	times := interleave(*rounds, read(size/4, &peak[0]), read(size, &peak[1]))
	results.figure("transactions a second", float64(size)/times[1].median().Seconds(), "/s", atLeast(2000))
	if peak[0] > 0 {
		results.figure("peak memory", peak[1], "MB", target{})
		results.figure("peak memory, over that for a quarter of the history", peak[1]/peak[0], "x", atMost(1.5))
	}
}

// syntheticScan has update n at n seconds after the epoch.
func syntheticScan(size int) http.HandlerFunc {
	party := "alice::" + strings.Repeat("1220", 17)
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Size  int `json:"page_size"`
			After struct {
				Time time.Time `json:"after_record_time"`
			}
		}
		if json.NewDecoder(r.Body).Decode(&request) != nil {
			fmt.Fprint(w, `{"dso_party_id":"DSO::1"}`)
			return
		}
		out, first := bufio.NewWriter(w), int(max(request.After.Time.Unix(), 0))+1
		fmt.Fprint(out, `{"transactions":[`)
		for n := first; n <= size && n < first+request.Size; n++ {
			if n > first {
				fmt.Fprint(out, ",")
			}
			fmt.Fprintf(out, scanUpdate, n, n-1, time.Unix(int64(n), 0).UTC().Format(time.RFC3339), party)
		}
		fmt.Fprint(out, "]}")
		_ = out.Flush() // The client reports a short answer.
	}
}
