package refresh_test

import (
	"encoding/json"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// expectMetrics scrapes a server. It names and returns the series as name{values of the labels}.
func expectMetrics(t *testing.T, server *harness.Server, want map[string]float64) map[string]float64 {
	t.Helper()
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(server.Get("/v1/metrics").Body))
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]float64{}
	for name, family := range families {
		for _, series := range family.GetMetric() {
			var labels []string
			for _, label := range series.GetLabel() {
				labels = append(labels, label.GetValue())
			}
			got[name+"{"+strings.Join(labels, ",")+"}"] = series.GetGauge().GetValue() +
				series.GetCounter().GetValue() + float64(series.GetHistogram().GetSampleCount())
		}
	}
	for series, value := range want {
		if actual, present := got[series]; !present || actual != value {
			t.Errorf("%s is %v (present: %v), want %v", series, actual, present, value)
		}
	}
	return got
}

func TestAServerReportsOnAnotherRefresher(t *testing.T) {
	p := operated(t)
	server := p.Serve()
	p.Ingest(harness.Tx(55, createWithFee("c4")))
	expectMetrics(t, server, map[string]float64{
		"cindex_database_up{}": 1, "cindex_prunable_offset{}": 30,
		"cindex_index_state{ious,live}": 1, "cindex_index_state{ious,gap}": 0, "cindex_index_no_match{ious}": 0,
		"cindex_index_offset{ious}": 40, "cindex_index_lag_offsets{ious}": 15, "cindex_index_lag_seconds{ious}": 15,
		"cindex_index_documents{ious}": 3, "cindex_index_rejected_records{ious}": 0, "cindex_index_fallback_records{ious}": 0,
	})
	if body := server.Get("/v1/indexes").Body; !strings.Contains(body, `"prunable_offset":30`) || !strings.Contains(body, `"missing":[]`) {
		t.Error(body)
	}

	p.Owner.Exec("SELECT reset_to_offset(30)")
	p.Install(strings.NewReplacer("ious", "silent", `Iou"'`, `Iou" and .payload.amount == "7"'`).Replace(plainIous))
	expectCommand(t, p, "refresh", 0)
	expectMetrics(t, server, map[string]float64{
		"cindex_index_resets_total{ious}": 1, "cindex_index_set_aside_rows{ious}": 1, "cindex_index_no_match{silent}": 1,
	})
	expectCommand(t, p, "status", 0, "ious: resets of PQS: 1; rows set aside: 1", "silent: warning: the filter has not matched")

	p.Admin.Exec("ALTER SCHEMA cindex_internal RENAME TO hidden")
	got := expectMetrics(t, server, map[string]float64{"cindex_database_up{}": 0})
	if _, stale := got["cindex_index_offset{ious}"]; stale || got["go_goroutines{}"] == 0 {
		t.Errorf("without a catalog, want only the figures of the process: %v", got)
	}
}

func TestCallersCannotCreateSeries(t *testing.T) {
	server := operated(t).Serve()
	server.Query("ious", "{}")
	for _, word := range []string{"first", "second"} {
		server.Post("/query/"+word, "{}")
		server.Do(word, "/"+word, "", nil)
	}
	expectMetrics(t, server, map[string]float64{
		"cindex_http_requests_total{200,post,/query/{name}}":  1,
		"cindex_http_requests_total{404,post,/query/{name}}":  2,
		"cindex_http_requests_total{404,unknown,other}":       2,
		"cindex_http_request_duration_seconds{/query/{name}}": 3,
	})
}

func TestAFollowerServesOnlyMetricsAndLogsOnlyJSON(t *testing.T) {
	p := operated(t)
	p.Env = []string{"CINDEX_LOG_FORMAT=json", "CINDEX_LOG_LEVEL=debug"}
	follower := p.Start("refresh", "--follow", "--metrics", "127.0.0.1:0")
	follower.AwaitOutput("/v1/metrics")
	server := p.ServerAt(regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(follower.Stderr()))
	p.Ingest(harness.Tx(50, harness.Create(iou, "bad", `{"amount": "much"}`)))
	follower.AwaitOutput("halted")
	expectMetrics(t, server, map[string]float64{"cindex_index_state{ious,halted}": 1})
	for path, want := range map[string]int{"/v1/health": http.StatusOK, "/v1/indexes": http.StatusNotFound, "/query/ious": http.StatusNotFound} {
		if got := server.Get(path); got.Status != want {
			t.Errorf("%s: %v", path, got)
		}
	}
	stopped := follower.Stop(os.Interrupt)
	if stopped.Code != 0 {
		t.Error(stopped)
	}

	logs := []string{stopped.Stderr}
	for _, line := range []string{"refresh", "rebuild ious", "redact c9", "drop ious", "resume --accept-gap"} {
		logs = append(logs, p.TryRun(strings.Fields(line)...).Stderr)
	}
	for _, log := range logs {
		for _, line := range strings.Split(strings.TrimSpace(log), "\n") {
			var entry struct{ Time, Level, Msg string }
			if err := json.Unmarshal([]byte(line), &entry); err != nil || entry.Time == "" || entry.Level == "" || entry.Msg == "" {
				t.Errorf("not a structured line: %q", line)
			}
		}
	}
}
