package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// term is one expression of an ORDER BY.
type term struct {
	sql        string
	kind       catalog.Type
	descending bool
	nullable   bool
	// computed is set when the term is no plain column, so that no index holds it.
	computed bool
	// tie is set on the column that stands in for the contract's id in database indexes. Its position is that id.
	tie bool
}

// terms returns a total order: the sort, then the index's key. The key runs in
// the sort's last direction, so that one index scan can serve both.
func (b *builder) terms(sort []Order) ([]term, error) {
	if len(sort) > maxSortFields {
		return nil, refuse(LimitExceeded, "sort has %d fields, and the most is %d", len(sort), maxSortFields)
	}
	var terms []term
	seen, descending := map[string]bool{}, false
	for _, order := range sort {
		if seen[order.Field] {
			return nil, refuse(InvalidRequest, "sort names %s twice", shown(order.Field))
		}
		seen[order.Field], descending = true, order.Descending
		more, err := b.termsOf(order)
		if err != nil {
			return nil, err
		}
		terms = append(terms, more...)
	}
	for _, name := range b.index.Key {
		column, ok := b.index.Column(name)
		if !ok {
			return nil, fmt.Errorf("the catalog's key of %s names %q, which is not among its columns", b.index.Name, name)
		}
		// A sort on jsonb ties values that a key tells apart, such as "1.0" and "1.00".
		if !seen[name] || column.Type == catalog.JSON {
			terms = append(terms, term{sql: columnSQL(column), kind: column.Type, descending: descending, nullable: !column.NotNull})
		}
	}
	if len(terms) == 0 {
		// A rollup with no group has one row, which any term orders.
		terms = []term{{sql: "d._generation", kind: catalog.Integer}}
	}
	return terms, nil
}

// withTie puts the tie column before a contract id that ends an order, or that only the item follows, which changes no row's place.
// A position, unless nil, gains a value to match.
func (b *builder) withTie(terms []term, position []*string) ([]term, []*string) {
	last := slices.IndexFunc(terms, func(t term) bool { return b.byContract(t.sql) })
	if last < 0 || slices.ContainsFunc(terms[last+1:], func(t term) bool { return t.sql != itemTerm.sql }) {
		return terms, position
	}
	if position != nil {
		position = slices.Insert(slices.Clone(position), last, position[last])
	}
	return slices.Insert(slices.Clone(terms), last, term{sql: "d._tie", kind: catalog.Text, descending: terms[last].descending, tie: true}), position
}

// place binds a term's value in a position.
func (b *builder) place(t term, value string) string {
	bound := b.bind(literal{value, t.kind})
	if t.tie {
		return "(SELECT cindex_internal.tie_break(" + bound + "))"
	}
	return bound
}

func (b *builder) termsOf(order Order) ([]term, error) {
	target, err := b.resolve(order.Field)
	if err != nil {
		return nil, err
	}
	switch target.column.Type {
	case catalog.TextArray:
		return nil, refuse(InvalidRequest, "cannot sort by %s: it is a list", shown(order.Field))
	case catalog.JSON:
		return jsonTerms(b.value(target), order.Descending), nil
	}
	return []term{{sql: b.value(target), kind: target.column.Type, descending: order.Descending, nullable: !target.column.NotNull}}, nil
}

// jsonTerms orders decimals, then times, then every other value by its text. At most one term is not null.
func jsonTerms(value string, descending bool) []term {
	number, instant := jsonAs(catalog.Numeric, value), jsonAs(catalog.Time, value)
	other := fmt.Sprintf("(CASE WHEN %s IS NULL AND %s IS NULL THEN %s END)", number, instant, jsonText(value))
	return []term{
		{sql: number, kind: catalog.Numeric, descending: descending, nullable: true, computed: true},
		{sql: instant, kind: catalog.Time, descending: descending, nullable: true, computed: true},
		{sql: other, kind: catalog.Text, descending: descending, nullable: true, computed: true},
	}
}

// orderBy says NULLS LAST only where it matters, since a backward index scan gives nulls first.
func orderBy(terms []term) string {
	parts := make([]string, len(terms))
	for i, t := range terms {
		parts[i] = t.sql
		if t.descending {
			parts[i] += " DESC"
		}
		if t.nullable {
			parts[i] += " NULLS LAST"
		}
	}
	return strings.Join(parts, ", ")
}

func (t term) beyond() string {
	if t.descending {
		return "<"
	}
	return ">"
}

// after returns the condition for rows that sort after a position, in forms that a btree can seek to.
func (b *builder) after(terms []term, position []*string) string {
	if len(terms) == 0 {
		return "false"
	}
	first := terms[0]
	if position[0] == nil {
		return allOf(first.sql+" IS NULL", b.after(terms[1:], position[1:]))
	}
	irregular := func(t term) bool { return t.nullable || t.descending != first.descending }
	if !slices.ContainsFunc(terms, irregular) {
		return b.afterRow(terms, position)
	}
	bound := b.place(first, *position[0])
	later := allOf(
		first.sql+" "+first.beyond()+"= "+bound,
		anyOf(first.sql+" "+first.beyond()+" "+bound, b.after(terms[1:], position[1:])),
	)
	if first.nullable {
		return anyOf(later, first.sql+" IS NULL")
	}
	return later
}

func (b *builder) afterRow(terms []term, position []*string) string {
	columns, bounds := make([]string, len(terms)), make([]string, len(terms))
	for i, t := range terms {
		columns[i], bounds[i] = t.sql, b.place(t, *position[i])
	}
	return fmt.Sprintf("(%s) %s (%s)", strings.Join(columns, ", "), terms[0].beyond(), strings.Join(bounds, ", "))
}
