package query

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/pg"
)

// CheckFilter returns why a filter cannot test the documents of an index one by one, or nil.
func CheckFilter(index *catalog.Index, filter Condition) error {
	_, _, err := matching(index, filter)
	return err
}

// Match reports for each of some documents of an index whether a filter holds for it. A nil document matches nothing.
func Match(ctx context.Context, db pg.Querier, index *catalog.Index, filter Condition, documents []json.RawMessage) ([]bool, error) {
	sql, args, err := matching(index, filter)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	texts := make([]pgtype.Text, len(documents))
	for i, document := range documents {
		texts[i] = pgtype.Text{String: string(document), Valid: document != nil}
	}
	args[0] = texts
	rows, _ := db.Query(ctx, sql, args...) // CollectRows reports the error.
	return pgx.CollectRows(rows, pgx.RowTo[bool])
}

// matching returns the statement that reads the documents in $1 back into rows, so that a filter means just what it does in a query.
func matching(index *catalog.Index, filter Condition) (sql string, args []any, err error) {
	b := &builder{index: &catalog.Index{Name: index.Name, Columns: index.Columns, Relations: index.Relations}, args: []any{nil}}
	holds, err := b.condition(filter, 0)
	var columns []string
	for _, column := range index.Columns {
		if !slices.Contains(b.tested, column.Name) {
			continue
		}
		member := "nullif(given.document -> " + b.bind(literal{column.Name, catalog.Text}) + ", 'null')"
		switch column.Type {
		case catalog.JSON:
		case catalog.TextArray:
			member = "CASE WHEN " + member + " IS NOT NULL THEN ARRAY(SELECT jsonb_array_elements_text(" + member + ")) END"
		case catalog.Text:
			member = jsonText(member)
		default:
			member = jsonText(member) + "::" + string(column.Type)
		}
		columns = append(columns, member+" AS "+pgx.Identifier{column.SQLName}.Sanitize())
	}
	return fmt.Sprintf("SELECT given.document IS NOT NULL AND (%s) IS TRUE FROM unnest($1::text[]::jsonb[]) WITH ORDINALITY AS given (document, place), "+
		"LATERAL (SELECT %s) AS d ORDER BY given.place", holds, strings.Join(columns, ", ")), b.args, err
}
