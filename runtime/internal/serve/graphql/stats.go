package graphql

import (
	"cmp"
	"context"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/cindex-project/cindex/runtime/internal/inspect/status"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
	contract "github.com/cindex-project/cindex/sqlgen/catalog"
)

func (e *execution) templateStats(ctx context.Context, field *selection) ([]object, error) {
	archived := query.Test{Field: "_archived_at_offset", Operator: query.Exists, Operand: true}
	active := query.All{
		query.Test{Field: "_archived_at_offset", Operator: query.Exists, Operand: false},
		query.Test{Field: "_divulged_only", Operator: query.Equal, Operand: false},
	}
	request := query.Request{Filter: narrowing(field), AllowStale: field.allowsStale()}
	contracts, err := e.reader.CountByTemplate(ctx, e.scope, contractsIndex, request, active, archived)
	if err != nil {
		return nil, err
	}
	exercises, err := e.reader.CountByTemplate(ctx, e.scope, exercisesIndex, request, query.All{})
	if err != nil {
		return nil, err
	}
	templates := slices.AppendSeq(slices.Collect(maps.Keys(contracts)), maps.Keys(exercises))
	slices.Sort(templates)
	return objects(slices.Compact(templates), func(template *string) object {
		values := map[string]any{"templateId": *template, "activeCount": 0, "archivedCount": 0, "exerciseCount": 0}
		if counts, ok := contracts[*template]; ok {
			values["activeCount"], values["archivedCount"] = counts[0], counts[1]
		}
		if counts, ok := exercises[*template]; ok {
			values["exerciseCount"] = counts[0]
		}
		return fixed(values)
	}), nil
}

// health takes only positions and states from the status: its counts and messages are about everyone's rows.
func (e *execution) health(ctx context.Context, field *selection) (object, error) {
	report, err := status.Read(ctx, e.db)
	if err != nil {
		return nil, err
	}
	values := map[string]any{"status": "ok", "version": version()}
	var slowest *status.Index
	var latestStart int64
	for _, index := range report.Indexes {
		if index.Name != contractsIndex && index.Name != exercisesIndex {
			continue
		}
		if index.State != contract.Live {
			values["status"] = string(index.State)
		}
		if from := index.HistoryFrom; from != nil && *from > latestStart {
			latestStart, values["historyFrom"] = *from, from
		}
		if slowest == nil || index.Offset == nil || slowest.Offset != nil && *index.Offset < *slowest.Offset {
			slowest = &index
			values["offset"], values["lag"], values["lagSeconds"] = index.Offset, index.Lag, index.LagSeconds
		}
	}
	if field.selects("activeCount") {
		page, _, err := e.read(ctx, contractsIndex, query.Request{Limit: 1, Fields: []string{"_offset"}, Live: true, Count: true, AllowStale: field.allowsStale()})
		if err != nil {
			return nil, err
		}
		values["activeCount"] = page.Count
	}
	return fixed(values), nil
}

func version() (name string) {
	if info, ok := debug.ReadBuildInfo(); ok {
		name = info.Main.Version
	}
	return cmp.Or(name, "(devel)")
}
