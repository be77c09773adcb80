package serve_test

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	feeFields = `{"sort": ["_contract_id"], "fields": ["amount", "memo", "serial"]}`
	feesCSV   = "amount,memo,serial\r\n1234567890123456789012345678.0000000001,'=SUM(A1),9007199254740993\r\n0.1,\"rent, \"\"May\"\"\n\",7\r\n-0.2,\"\",\r\n3,,\r\n"
)

func TestExports(t *testing.T) {
	t.Parallel()
	p := harness.New(t, feeLedger)
	server := p.Serve()
	response := server.Do(http.MethodPost, "/query/fees", feeFields, http.Header{"Accept": {"text/csv"}})
	if h := response.Header; response.Body != feesCSV || h.Get("Cindex-Count") != "4" || h.Get("Cindex-Offset") != "50" || h.Get("Cindex-Time") != "2026-12-01T00:00:00.000000Z" {
		t.Errorf("got %+v", response)
	}
	lines := server.Do(http.MethodPost, "/query/fees", `{"as_of": 10, "fields": ["memo", "serial"]}`, http.Header{"Accept": {"application/x-ndjson"}})
	if lines.Body != `{"memo":"=SUM(A1)","serial":"9007199254740993"}`+"\n" {
		t.Errorf("got %+v", lines)
	}
	expectProblem(t, server.Do(http.MethodPost, "/query/fees", `{"limit": 1}`, http.Header{"Accept": {"text/csv"}}), 400, "invalid_request", "leave out limit")

	p.Run("export", "fees", "--query", feeFields, "--output", "fees.csv")
	if got := harness.ReadFile(t, filepath.Join(p.Dir, "fees.csv")); got != feesCSV {
		t.Errorf("the file has %q", got)
	}
	if got := p.Run("export", "owed", "--filter", `{"payer": "bob"}`, "--as-of", "2026-11-30T23:00:00Z").Stdout; got != `{"payer":"bob","total":"-0.2","largest":"-0.2"}`+"\n" {
		t.Errorf("the command printed %q", got)
	}
}

func TestABrokenExportCannotPassForWhole(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Install(feesFilter, manyRows)
	p.Ingest(harness.Tx(1, fee("a", "alice", "1", "")))
	p.Refresh()
	server := p.Serve()
	for _, format := range []string{"text/csv", "application/x-ndjson"} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/query/many", nil)
		must(t, err)
		request.Header.Set("Accept", format)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		p.Admin.Await("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'ClientWrite'", "t")
		body, broken := io.ReadAll(response.Body)
		must(t, response.Body.Close())
		_, unreadable := csv.NewReader(strings.NewReader(string(body))).ReadAll()
		if last := body[strings.LastIndex(strings.TrimSpace(string(body)), "\n")+1:]; broken == nil || unreadable == nil || json.Valid(last) {
			t.Errorf("%s ends with %.100q, and the errors are %v and %v", format, last, broken, unreadable)
		}
	}

	p.Ingest(harness.Tx(2, fee("b", "alice", "no number", "")))
	contains(t, p.TryRun("refresh").Stderr, "halted")
	contains(t, p.TryRun("status").Stdout, `Correct the filter, or give it on_error = "skip"`)
	outcome := p.TryRun("export", "fees", "--output", "fees.csv")
	if _, err := os.Stat(filepath.Join(p.Dir, "fees.csv")); outcome.Code != 1 || err == nil {
		t.Errorf("a stopped index was exported: %s", outcome)
	}
}
