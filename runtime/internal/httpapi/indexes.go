package httpapi

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/status"
)

type describedIndex struct {
	status.Index
	Columns []catalog.Column `json:"columns"`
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
	columns := map[string][]catalog.Column{}
	for _, index := range served {
		columns[index.Name] = index.Columns
	}
	described := make([]describedIndex, len(report.Indexes))
	for i, index := range report.Indexes {
		// An index that serves no generation has an empty list, not null.
		described[i] = describedIndex{index, append([]catalog.Column{}, columns[index.Name]...)}
	}
	return json.Marshal(object{"indexes": described, "prunable_offset": report.PrunableOffset})
}
