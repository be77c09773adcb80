package query

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	contract "github.com/cindex-project/cindex/sqlgen/catalog"
)

// rows returns a FROM with its WHERE: the rows that a request is about, on every page.
func (b *builder) rows(request Request) (string, error) {
	source, err := b.source()
	if err != nil {
		return "", err
	}
	wanted, err := b.wanted(request)
	return b.rowsOf(source, b.scope, wanted), err
}

// rowsOf returns a FROM with its WHERE for the rows of a source that meet a condition.
func (b *builder) rowsOf(source string, scope Scope, condition string) string {
	// The generation is a literal so that the other partitions are pruned when planning.
	rows := fmt.Sprintf("FROM %s AS d WHERE d._generation = %d AND %s AND %s", source, b.index.Generation, b.byReader(scope), condition)
	if b.narrow {
		return b.byAudience(rows)
	}
	return rows
}

// source is the one place where a scope takes effect: it names a relation that holds no other rows.
func (b *builder) source() (string, error) {
	view, function := b.index.Objects.Rows, b.index.Objects.AsOf
	if b.scope.limits(b.index) {
		view, function = b.index.Objects.Scoped, b.index.Objects.ScopedAsOf
	}
	switch {
	case b.asOf == nil:
		return internalName(view), nil
	case function == "":
		return "", refuse(Unsupported, "%s is a view, which keeps no past: query its inputs with as_of", b.index.Name)
	}
	offset := b.bind(literal{strconv.FormatInt(*b.asOf, 10), catalog.Bigint})
	return fmt.Sprintf("%s(%d, %s)", internalName(function), b.index.Generation, offset), nil
}

// requireCurrent returns a condition that raises unless the index may be served. An earlier offset has a check of its own.
func requireCurrent(index *catalog.Index, request Request) string {
	if request.AsOf != nil {
		return "true"
	}
	return fmt.Sprintf("(SELECT cindex_internal.require_current(%d, %t, %t))", index.Generation, index.RollupOf != "", request.AllowStale)
}

// historyFrom returns the first offset from which the answer lacks nothing. It stands in a query of the index's row of the catalog.
func (b *builder) historyFrom(request Request) string {
	columns, asOf := b.tested, "NULL"
	for _, order := range request.Sort {
		if target, err := b.resolve(order.Field); err == nil {
			columns = append(columns, target.column.Name)
		}
	}
	if b.asOf != nil {
		asOf = b.number(*b.asOf)
	}
	bound := func(tested []string, live bool) string {
		return fmt.Sprintf("cindex_internal.history_from(generation, id, %s, %t, %s)", b.bind(arrayLiteral(tested, catalog.Text)), live, asOf)
	}
	bounds := []string{bound(columns, request.Live)}
	for _, r := range b.relies {
		bounds = append(bounds, fmt.Sprintf("(SELECT %s FROM %s WHERE name = %s)", bound(r.tested, false), servedView(r.index), b.bind(literal{r.index.Name, catalog.Text})))
	}
	return "greatest(" + strings.Join(bounds, ", ") + ")"
}

func internalName(name string) string { return pgx.Identifier{contract.Schema, name}.Sanitize() }

func kindOf(index *catalog.Index) string {
	switch {
	case index.RollupOf != "":
		return "a rollup"
	case index.View != nil:
		return "a view"
	}
	return "one of " + index.Kind()
}

// byReader repeats what the source implies, in the form that the database index of audiences serves.
func (b *builder) byReader(scope Scope) string {
	if !scope.limits(b.index) || !b.index.HoldsRecords() || b.walks {
		return "true"
	}
	return "cindex_internal.may_see(d._readers, " + b.bind(scope.readers()) + ")"
}

func (b *builder) wanted(request Request) (string, error) {
	var parts []string
	if request.Live {
		if b.index.Shape.EndedBy == "" {
			return "", refuse(InvalidRequest, "live needs an index of contracts, and %s is %s", b.index.Name, kindOf(b.index))
		}
		parts = append(parts, "d._live")
	}
	if request.Filter != nil {
		filter, err := b.condition(request.Filter, 0)
		if err != nil {
			return "", err
		}
		parts = append(parts, filter)
	}
	return allOf(parts...), nil
}
