package verify

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
)

// verifyViews compares each view with its plain query, over the rows that its inputs have.
func verifyViews(ctx context.Context, tx pgx.Tx, names []string, limit int) (results []Index, err error) {
	type view struct {
		Name       string
		Generation int
		Offset     *int64
		Note       string
		Empty      bool
	}
	rows, _ := tx.Query(ctx, statement("views", nil), names)
	views, err := pgx.CollectRows(rows, pgx.RowToStructByPos[view])
	if err != nil {
		return nil, err
	}
	for _, v := range views {
		result := Index{Name: v.Name, Offset: v.Offset, Note: v.Note, Differences: []Difference{}}
		if v.Note == "" {
			if err := result.compareView(ctx, tx, v.Generation, v.Empty, limit); err != nil {
				return nil, fmt.Errorf("verifying view %s: %w", v.Name, err)
			}
		}
		results = append(results, result)
	}
	return results, nil
}

func (x *Index) compareView(ctx context.Context, tx pgx.Tx, generation int, empty bool, limit int) error {
	rows, _ := tx.Query(ctx, "SELECT * FROM cindex_internal.verify_view($1, $2)", generation, empty)
	defer rows.Close()
	for rows.Next() {
		var key json.RawMessage
		var stored, expected object
		var repeated bool
		var v verdict
		if err := rows.Scan(&key, &stored, &expected, &repeated, &v.matching); err != nil {
			return err
		}
		switch {
		case key == nil:
		case repeated:
			v.differences = []Difference{{Kind: duplicate, Key: key}}
		case empty && expected != nil:
			whole, _ := json.Marshal(expected) // It was JSON.
			v.differences = []Difference{{Kind: unexpected, Key: whole}}
		case stored == nil:
			v.differences = []Difference{{Kind: missing, Key: key}}
		case expected == nil:
			v.differences = []Difference{{Kind: extra, Key: key}}
		default:
			v.differences = []Difference{{Kind: changed, Key: key, Columns: differingColumns(stored, expected)}}
		}
		x.add(v, limit)
	}
	return rows.Err()
}

func differingColumns(stored, expected object) (columns []ColumnDifference) {
	for _, name := range slices.Sorted(maps.Keys(expected)) {
		if !slices.Equal(stored[name], expected[name]) {
			columns = append(columns, ColumnDifference{name, stored[name], expected[name]})
		}
	}
	return columns
}
