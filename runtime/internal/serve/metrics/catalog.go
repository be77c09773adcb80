package metrics

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/singleflight"

	"github.com/cindex-project/cindex/runtime/internal/inspect/status"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	contract "github.com/cindex-project/cindex/sqlgen/catalog"
)

// readTimeout is half of Prometheus's default, so that a hung database shows as down and not as a failed scrape.
const readTimeout = 5 * time.Second

// Every state has a series, so that an alert on one sees 0 and not an absence.
var (
	states          = append(slices.Clone(contract.States), contract.Diverged)
	successorStates = append(slices.Clone(states), contract.Blocked)
)

var (
	databaseUp = describe("database_up", "1 if the catalog answered this scrape.")
	prunable   = describe("prunable_offset", "The offset up to which PQS may safely be pruned.")

	state      = describe("index_state", "1 for the state that the index is in.", "index", "state")
	offset     = describe("index_offset", "The offset up to which the index has read.", "index")
	lagOffsets = describe("index_lag_offsets", "Offsets by which PQS is ahead of the index.", "index")
	lagSeconds = describe("index_lag_seconds", "Ledger time by which PQS is ahead of the index.", "index")
	progress   = describe("index_progress_ratio", "The share of PQS's transactions that the index has read.", "index")
	documents  = describe("index_documents", "Rows in the index.", "index")
	rejected   = describe("index_rejected_records", "Records that on_error skipped.", "index")
	fallback   = describe("index_fallback_records", "Records that gojq evaluated.", "index")
	setAside   = describe("index_set_aside_rows", "Rows that a reset took out and PQS has not delivered again.", "index")
	missing    = describe("index_missing_ranges", "Ranges of offsets that PQS pruned before the index read them.", "index")
	noMatch    = describe("index_no_match", "1 if the filter has never matched, or not for 24 hours of ledger time.", "index")
	resets     = describe("index_resets_total", "Times that the history of the index's source changed.", "index")

	successorState    = describe("index_successor_state", "1 for the state of the version that is being built.", "index", "state")
	successorProgress = describe("index_successor_progress_ratio", "The progress of the version that is being built.", "index")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("cindex_"+name, help, labels, nil)
}

// catalog collects the status of the indexes.
type catalog struct {
	db     pg.Querier
	logger *slog.Logger
	// reads lets scrapes that overlap share one connection, so that they cannot starve a refresh.
	reads singleflight.Group
}

// Describe sends nothing, which the client allows of a collector whose series come and go.
func (*catalog) Describe(chan<- *prometheus.Desc) {}

// Collect leaves out what is not known, since zero would be a claim.
func (c *catalog) Collect(metrics chan<- prometheus.Metric) {
	out := samples(metrics)
	report, err := c.read()
	out.flag(databaseUp, err == nil)
	if err != nil {
		c.logger.Warn("a scrape could not read the status", "error", pg.Explain(err))
		return
	}
	known(out, prunable, report.PrunableOffset)
	for _, index := range report.Indexes {
		out.index(index)
	}
	c.webhooks(out)
}

func (c *catalog) read() (status.Report, error) {
	report, err, _ := c.reads.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
		defer cancel()
		return status.Read(ctx, c.db)
	})
	return report.(status.Report), err
}

type samples chan<- prometheus.Metric

func (s samples) index(index status.Index) {
	name := index.Name
	oneOf(s, state, name, states, index.State)
	known(s, offset, index.Offset, name)
	known(s, lagOffsets, index.Lag, name)
	known(s, lagSeconds, index.LagSeconds, name)
	s.gauge(progress, index.Progress, name)
	s.gauge(documents, float64(index.Documents), name)
	s.gauge(rejected, float64(index.Rejected), name)
	s.gauge(fallback, float64(index.FallbackRecords), name)
	s.gauge(setAside, float64(index.SetAside), name)
	s.gauge(missing, float64(len(index.Missing)), name)
	s.flag(noMatch, index.Warning != "", name)
	s <- prometheus.MustNewConstMetric(resets, prometheus.CounterValue, float64(index.Resets), name)
	if index.Next != nil {
		oneOf(s, successorState, name, successorStates, index.Next.State)
		s.gauge(successorProgress, index.Next.Progress, name)
	}
}

func (s samples) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	s <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func (s samples) flag(desc *prometheus.Desc, set bool, labels ...string) {
	value := 0.0
	if set {
		value = 1
	}
	s.gauge(desc, value, labels...)
}

func oneOf[State ~string](s samples, desc *prometheus.Desc, index string, choices []State, current State) {
	s.flag(desc, true, index, string(current))
	for _, choice := range choices {
		if choice != current {
			s.flag(desc, false, index, string(choice))
		}
	}
}

func known[T int64 | float64](s samples, desc *prometheus.Desc, value *T, labels ...string) {
	if value != nil {
		s.gauge(desc, float64(*value), labels...)
	}
}
