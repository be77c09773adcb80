package apply

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/sqlgen"
)

const scanSchema = "cindex_scan"

var baseObject = regexp.MustCompile(`cindex(?:_internal)?\.\w+`)

// losses names what dropping the schemas destroys for good. Where it cannot tell, it names that as a loss.
func losses(ctx context.Context, tx pgx.Tx, found installation, schemas []string) (lost []string, err error) {
	list := func(name string, args ...any) error {
		rows, _ := tx.Query(ctx, statement(name), args...)
		lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
		lost = append(lost, lines...)
		return err
	}
	if slices.Contains(schemas, scanSchema) {
		lost = append(lost, "the Scan store, unless Scan still serves all that it holds")
	}
	if err := list("dependents", schemas); err != nil {
		return nil, err
	}
	if found.Check() != nil {
		if unknown := slices.DeleteFunc(slices.Clone(schemas), func(name string) bool { return name == scanSchema }); len(unknown) > 0 {
			lost = append(lost, fmt.Sprintf("whatever only %q hold: this cindex can look into them once it has migrated the database", unknown))
		}
		return lost, nil
	}
	if err := list("lodgers", schemas, baseObject.FindAllString(sqlgen.Base(0), -1)); err != nil {
		return nil, err
	}
	if err := list("records"); err != nil {
		return nil, err
	}
	rows, err := onlyCopies(ctx, tx)
	return append(lost, rows...), err
}

// onlyCopies looks for each stored row in its source. Marks of pruning would not do: a reset lowers them, and PQS 3.4 has none.
func onlyCopies(ctx context.Context, tx pgx.Tx) (lost []string, err error) {
	type generation struct {
		Title, Source string
		Readable      bool
		// All counts its rows, and Lacking those that the open source does not have.
		All, Lacking string
		// BaseFrom is the oldest offset that only the totals of its rollups still count.
		BaseFrom *int64
	}
	rows, _ := tx.Query(ctx, statement("generations"))
	generations, err := pgx.CollectRows(rows, pgx.RowToStructByPos[generation])
	if err != nil {
		return nil, err
	}
	for _, g := range generations {
		count, why, totals := g.All, "its source cannot be read", g.BaseFrom != nil
		if g.Readable {
			count, why = g.Lacking, "its source no longer has them"
			if _, err := tx.Exec(ctx, "SELECT cindex_internal.open_source($1)", g.Source); err != nil {
				return nil, err
			}
			if err := tx.QueryRow(ctx, statement("lacks_history"), pgx.QueryExecModeExec, g.BaseFrom, g.Source).Scan(&totals); err != nil {
				return nil, err
			}
		}
		var n int64
		if err := tx.QueryRow(ctx, count, pgx.QueryExecModeExec).Scan(&n); err != nil {
			return nil, err
		}
		if n > 0 {
			lost = append(lost, fmt.Sprintf("rows of %s (%d): %s", g.Title, n, why))
		}
		if totals {
			lost = append(lost, fmt.Sprintf("the totals of rows that retention has removed from %s: %s", g.Title, why))
		}
	}
	return lost, nil
}
