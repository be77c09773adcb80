package query

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// CountByTemplate counts, for each template, the rows within scope that match the request's
// filter and each of the conditions in turn. All counts come from one snapshot.
func (r *Reader) CountByTemplate(ctx context.Context, scope Scope, name string, request Request, conditions ...Condition) (map[string][]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	index, err := r.catalog.Reload(ctx, name)
	for err == nil {
		counts, failure := r.tally(ctx, scope, index, request, conditions)
		counted := index
		// A generation that was swapped out meanwhile may have lost its rows.
		if index, err = r.catalog.Reload(ctx, name); err == nil && sameRevision(index, counted) {
			return counts, explain(failure, name, Request{})
		}
	}
	return nil, explain(err, name, Request{})
}

func (r *Reader) tally(ctx context.Context, scope Scope, index *catalog.Index, request Request, conditions []Condition) (map[string][]int64, error) {
	b := &builder{index: index, scope: scope}
	rows, err := b.rows(request)
	if err != nil {
		return nil, err
	}
	cells := make([]string, len(conditions))
	for i, condition := range conditions {
		test, err := b.condition(condition, 0)
		if err != nil {
			return nil, err
		}
		cells[i] = "count(*) FILTER (WHERE " + test + ")"
	}
	counts := map[string][]int64{}
	var batch pgx.Batch
	batch.Queue(settingsSQL, settings(scope, planEachTime, false)...)
	batch.Queue("SELECT d._template_fqn, ARRAY["+strings.Join(cells, ", ")+"] "+rows+" AND "+requireCurrent(index, request)+" GROUP BY 1", b.args...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			var template string
			var row []int64
			if err := rows.Scan(&template, &row); err != nil {
				return err
			}
			counts[template] = row
		}
		return rows.Err()
	})
	return counts, r.pool.SendBatch(ctx, &batch).Close()
}
