package query

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

type planNode struct {
	Relation string  `json:"Relation Name"`
	Rows     float64 `json:"Actual Rows"`
	Removed  float64 `json:"Rows Removed by Filter"`
	Loops    float64 `json:"Actual Loops"`
	Hit      int     `json:"Shared Hit Blocks"`
	Read     int     `json:"Shared Read Blocks"`
	Workers  int     `json:"Workers Planned"`
	Plans    []planNode
}

func (n planNode) hasWorkers() bool {
	return n.Workers > 0 || slices.ContainsFunc(n.Plans, planNode.hasWorkers)
}

// cost is what a statement read of some tables.
type cost struct{ rows, buffers int }

// of adds up the scans of the tables whose names begin with prefix.
func (n planNode) of(prefix string) (c cost) {
	if strings.HasPrefix(n.Relation, prefix) {
		return cost{int((n.Rows + n.Removed) * n.Loops), n.Hit + n.Read}
	}
	for _, child := range n.Plans {
		more := child.of(prefix)
		c = cost{c.rows + more.rows, c.buffers + more.buffers}
	}
	return c
}

func preparedOn(t testing.TB, reader *Reader, scope Scope, name string, request Request) *statement {
	indexes, err := involved(t.Context(), reader.catalog.Lookup, name, request)
	check(t, err)
	breadth, err := reader.breadths.of(t.Context(), reader.pool, indexes[0], scope)
	check(t, err)
	s, err := prepare(indexes, scope, breadth, request)
	check(t, err)
	return s
}

func explained(t *testing.T, reader *Reader, scope Scope, name string, request Request) planNode {
	s := preparedOn(t, reader, scope, name, request)
	return analyzed(t, reader, settings(scope, s.planning, s.serial()), s.sql, s.args)
}

// analyzed runs a statement as a reader does: prepared, and under its settings.
func analyzed(t *testing.T, reader *Reader, settings []any, sql string, args []any) (plan planNode) {
	operands := make([]string, len(args))
	for i, arg := range args {
		operands[i] = "$operand$" + arg.(string) + "$operand$"
	}
	check(t, pgx.BeginFunc(t.Context(), reader.pool, func(tx pgx.Tx) error {
		_, err := tx.Exec(t.Context(), settingsSQL, settings...)
		check(t, err)
		results, err := tx.Conn().PgConn().Exec(t.Context(), fmt.Sprintf(
			"PREPARE page AS\n%s; EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON) EXECUTE page(%s); DEALLOCATE page", sql, strings.Join(operands, ", "))).ReadAll()
		check(t, err)
		var plans []struct{ Plan planNode }
		check(t, json.Unmarshal(results[1].Rows[0][0], &plans))
		plan = plans[0].Plan
		return nil
	}))
	return plan
}

// everyPage reads all pages of a request. Before each, it gives inspect the plan of a page of ten from the same place.
func everyPage(t *testing.T, reader *Reader, scope Scope, name string, request Request, inspect func(plan planNode, after int)) (documents []string) {
	for more := true; more; more = request.After != "" {
		request.Limit = smallPage
		inspect(explained(t, reader, scope, name, request), len(documents))
		request.Limit = MaxLimit - 1
		page, err := reader.Read(t.Context(), scope, name, request)
		check(t, err)
		for _, document := range page.Documents {
			documents = append(documents, string(document))
		}
		request.After = page.Next
	}
	return documents
}

const smallPage = 10

// expectRows fails the test unless got is what a query of one text column gives, which must be something.
func expectRows(t *testing.T, reader *Reader, got []string, sql string) {
	t.Helper()
	rows, _ := reader.pool.Query(t.Context(), sql)
	want, err := pgx.CollectRows(rows, pgx.RowTo[string])
	check(t, err)
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("the pages' %d rows are not the %d, in their order, of %s", len(got), len(want), sql)
	}
}
