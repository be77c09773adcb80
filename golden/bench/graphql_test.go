package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	activeContractsQuery = `{"query": "{ activeContracts { contractId status payload signatories } }"}`
	activeRows           = " FROM cindex.ledger_contracts WHERE _archived_at_offset IS NULL AND NOT _divulged_only"
)

// graphQL times a page of activeContracts, to the last byte, for the parties with the fewest and the most of them.
func graphQL(t *testing.T, results *table) {
	p := caughtUp(t, func(_ *testing.T, p *harness.Project) { p.Run("init", "--ledger-wide") })
	multiply(p, "ledger_contracts", *records)
	server := p.ServeAuth()
	defer client.CloseIdleConnections()
	for _, c := range [][2]string{{"rare", "ASC"}, {"frequent", "DESC"}} {
		party := p.Value("SELECT unnest(_readers)" + activeRows + " GROUP BY 1 ORDER BY count(*) " + c[1] + ", 1 LIMIT 1")
		token, visible := p.Token("bench", party), activeRows+" AND "+literal(party)+" = ANY (_readers)"
		want := p.Rows(fmt.Sprintf("SELECT _contract_id%s ORDER BY _offset, _node_id LIMIT %d", visible, pageSize))
		if got := contractIDs(t, askActive(t, server, token)); len(got) == 0 || !slices.Equal(got, want) {
			t.Fatalf("activeContracts gave\n%q\nand SQL gave\n%q", got, want)
		}
		times := interleave(200**rounds, func() time.Duration { return timed(func() { askActive(t, server, token) }) })[0]
		name := fmt.Sprintf("activeContracts, a %s party (%s active)", c[0], p.Value("SELECT count(*)"+visible))
		results.milliseconds(name, times.median(), target{})
		results.milliseconds(name+", p95", times.p95(), under(50))
	}
}

func askActive(t *testing.T, server *harness.Server, token string) []byte {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/graphql", strings.NewReader(activeContractsQuery))
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := client.Do(request)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	if !strings.HasPrefix(string(body), `{"data":`) {
		t.Fatalf("activeContracts: %s", body)
	}
	return body
}

func contractIDs(t *testing.T, body []byte) (ids []string) {
	var answer struct {
		Data struct{ ActiveContracts []struct{ ContractID string } }
	}
	must(t, json.Unmarshal(body, &answer))
	for _, contract := range answer.Data.ActiveContracts {
		ids = append(ids, contract.ContractID)
	}
	return ids
}
