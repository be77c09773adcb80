// Package status reads how each index stands.
package status

import (
	"context"
	"fmt"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// Report is the state of every index.
type Report struct {
	Indexes []Index `json:"indexes"`
	// PrunableOffset is how far PQS may be pruned, either way, with no index losing anything. Nil means not at all.
	PrunableOffset *int64 `json:"prunable_offset"`
	// Webhooks is left empty by Read.
	Webhooks []Webhook `json:"webhooks,omitempty"`
}

// Index is one row of the view cindex._status.
type Index struct {
	Name   string        `json:"name"`
	Source string        `json:"source"`
	State  catalog.State `json:"state"`
	// Offset is the cursor. It is nil until the first window.
	Offset *int64 `json:"offset"`
	History
	// Lag is how many offsets PQS is ahead, and LagSeconds how much ledger time.
	// They are nil when that cannot be known.
	Lag        *int64   `json:"lag"`
	LagSeconds *float64 `json:"lag_seconds"`
	// Progress is the share of PQS's transactions behind the cursor, from 0 to 1.
	Progress        float64 `json:"progress"`
	Documents       int64   `json:"documents"`
	Rejected        int64   `json:"rejected"`
	FallbackRecords int64   `json:"fallback_records"`
	// SetAside counts the rows that a reset took out of the view and PQS has not delivered again.
	SetAside int64 `json:"set_aside"`
	// Missing are the ranges of offsets that PQS had pruned before the index read them.
	Missing []Range `json:"missing"`
	// Resets counts the times that PQS's history changed.
	Resets int `json:"resets"`
	// Warning is set when the filter has never matched, or has not for a day of ledger time.
	Warning string `json:"warning,omitempty"`
	// Message says why the index is in its state, or that its rollups may count a redacted record, and what to do.
	Message string `json:"message,omitempty"`
	// Advice says what to do about a halt, whose message is only the record's error.
	Advice string `json:"advice,omitempty"`
	// Next is the version that is being built to replace this one.
	Next *Successor `json:"next,omitempty"`
}

// History gives the first offset from which an index lacks nothing, and that of each of its rollups. Nil means that all history is covered.
type History struct {
	HistoryFrom       *int64            `json:"history_from"`
	RollupHistoryFrom map[string]*int64 `json:"rollup_history_from"`
}

// Range is the offsets above After, or from the beginning if that is nil, up to and including Through.
type Range struct {
	After   *int64 `json:"after"`
	Through int64  `json:"through"`
}

// Successor is a version of an index that does not serve yet.
type Successor struct {
	State     catalog.State `json:"state"`
	Offset    *int64        `json:"offset"`
	Progress  float64       `json:"progress"`
	Documents int64         `json:"documents"`
	Message   string        `json:"message,omitempty"`
	Advice    string        `json:"advice,omitempty"`
}

func advice(state catalog.State) string {
	if state != catalog.Halted {
		return ""
	}
	return "Correct the filter, or give it on_error = \"skip\" to leave such records out. Then run `cindex compile` and `cindex migrate`"
}

// Read returns the indexes in name order.
func Read(ctx context.Context, db pg.Querier) (Report, error) {
	if err := pg.CheckCatalog(ctx, db); err != nil {
		return Report{}, err
	}
	var report Report
	err := db.QueryRow(ctx, `
		SELECT cindex_internal.prunable_offset('pqs'), coalesce(jsonb_agg(
			to_jsonb(s) || jsonb_build_object('message', concat_ws('; ', s.message, b.message)) ORDER BY s.name COLLATE "C"), '[]')
		FROM cindex._status AS s LEFT JOIN cindex_internal.redacted_bases() AS b USING (name)`).Scan(&report.PrunableOffset, &report.Indexes)
	if err != nil {
		return Report{}, fmt.Errorf("reading the status: %w", err)
	}
	for i, index := range report.Indexes {
		if report.Indexes[i].Advice = advice(index.State); index.Next != nil {
			index.Next.Advice = advice(index.Next.State)
		}
	}
	return report, nil
}
