package http

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/inspect/status"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
)

type describedIndex struct {
	status.Index
	shape
}

// outlinedIndex is what every caller may know of an index. Counts and messages would tell of others' rows.
type outlinedIndex struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	State  string `json:"state"`
	Offset *int64 `json:"offset"`
	status.History
	shape
}

type shape struct {
	Columns []catalog.Column `json:"columns"`
	// Key is only for a view.
	Key       []string           `json:"key,omitzero"`
	Relations []catalog.Relation `json:"relations"`
	Rollups   []describedRollup  `json:"rollups"`
}

type describedRollup struct {
	Name    string           `json:"name"`
	Columns []catalog.Column `json:"columns"`
	// Key names the group columns, then the bucket.
	Key []string `json:"key"`
}

func (a *api) indexes(ctx context.Context, _ *http.Request) ([]byte, error) {
	report, err := status.Read(ctx, a.pool)
	if err != nil {
		return nil, err
	}
	served, err := catalog.All(ctx, a.pool)
	if err != nil {
		return nil, err
	}
	described := make([]describedIndex, len(report.Indexes))
	byName := map[string]*describedIndex{}
	for i, index := range report.Indexes {
		// An index that serves no generation has empty lists, not null.
		described[i] = describedIndex{index, shape{[]catalog.Column{}, nil, []catalog.Relation{}, []describedRollup{}}}
		byName[index.Name] = &described[i]
	}
	for _, index := range served {
		if parent, ok := byName[index.RollupOf]; ok {
			parent.Rollups = append(parent.Rollups, describedRollup{index.Name, index.Columns, append([]string{}, index.Key...)})
		}
		if entry, ok := byName[index.Name]; ok {
			entry.Columns, entry.Relations = index.Columns, index.Relations
			if index.View != nil {
				entry.Key = append([]string{}, index.Key...)
			}
		}
	}
	caller := access.From(ctx)
	if !caller.Operator {
		return json.Marshal(object{"indexes": outlines(described), "caller": describeCaller(caller)})
	}
	answer := object{"indexes": described, "caller": describeCaller(caller), "prunable_offset": report.PrunableOffset}
	if a.notices != nil {
		answer["notices"] = a.notices()
	}
	return json.Marshal(answer)
}

func (a *api) indexSQL(ctx context.Context, r *http.Request) ([]byte, error) {
	name := r.PathValue("name")
	functions, err := catalog.Functions(ctx, a.pool, name)
	if errors.Is(err, catalog.ErrUnknown) {
		return nil, newProblem(http.StatusNotFound, "unknown_index", fmt.Sprintf("unknown index %.100q: GET /v1/indexes lists them", name))
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(object{"functions": functions})
}

func outlines(described []describedIndex) []outlinedIndex {
	outlined := make([]outlinedIndex, len(described))
	for i, index := range described {
		outlined[i] = outlinedIndex{index.Name, index.Source, string(index.State), index.Offset, index.History, index.shape}
	}
	return outlined
}
