package query

import (
	"slices"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// seek is a database index that holds a request's matches side by side and in the order asked for.
// Reading it is the best plan whatever the operands are, so the page is written to admit no other.
type seek struct {
	// pinned is the index's leading columns, which the filter fixes, each to one value or to null.
	pinned []catalog.Column
	// bounded is set when the filter limits the next column to a range, which holds no null.
	bounded bool
	// passed is "<" or ">" when a cursor takes the place of the range's bound of that sign.
	passed string
}

// findSeek returns nil when the best plan depends on the operands.
func findSeek(index *catalog.Index, request Request) *seek {
	tests, ok := conjuncts(request.Filter)
	if !ok || request.AsOf != nil || !index.HoldsRecords() {
		return nil
	}
	var pinned, bounded []string
	for _, test := range tests {
		switch _, ordering := orderings[test.Operator]; {
		case !indexable(index, test.Field) || !ordering && test.Operator != Equal:
			return nil
		case ordering:
			bounded = appendNew(bounded, test.Field)
		default:
			pinned = appendNew(pinned, test.Field)
		}
	}
	free := scanOrder(index, request.Sort, pinned)
	if len(free) == 0 || len(bounded) > 0 && !slices.Equal(bounded, free[:1]) {
		return nil
	}
	for _, declared := range slices.Concat([][]string{nil}, index.Ordered) {
		names := appendNew(appendNew(nil, declared...), index.Key...)
		if len(names) == len(pinned)+len(free) && slices.Equal(names[len(pinned):], free) && containsAll(names, pinned) {
			return &seek{pinned: columnsNamed(index, names[:len(pinned)]), bounded: len(bounded) > 0, passed: passedSign(request)}
		}
	}
	return nil
}

func passedSign(request Request) string {
	switch {
	case request.After == "" || request.Count:
		return ""
	case len(request.Sort) > 0 && request.Sort[len(request.Sort)-1].Descending:
		return "<"
	}
	return ">"
}

// bound returns a test of the range. One that the cursor has passed is kept from the
// btree, which in PostgreSQL 18 would start there and not at the cursor. It may be called on nil.
func (k *seek) bound(value, sign, operand string) string {
	if k != nil && k.passed != "" && strings.Contains(sign, k.passed) {
		return "(" + value + sign + operand + ") IS TRUE"
	}
	return value + sign + operand
}

// conjuncts returns the tests of a filter that has no $or, $not or $any.
func conjuncts(condition Condition) (tests []Test, ok bool) {
	switch condition := condition.(type) {
	case Any, Not, Some:
		return nil, false
	case Test:
		return []Test{condition}, true
	case All:
		for _, part := range condition {
			more, ok := conjuncts(part)
			if !ok {
				return nil, false
			}
			tests = append(tests, more...)
		}
	}
	return tests, true
}

// scanOrder names the columns that order the matches, or none if a scan in one direction cannot give that order.
// Only the first may be null: its nulls are read apart.
func scanOrder(index *catalog.Index, sort []Order, pinned []string) (names []string) {
	for _, order := range sort {
		if !indexable(index, order.Field) || order.Descending != sort[len(sort)-1].Descending && !slices.Contains(pinned, order.Field) {
			return nil
		}
		names = appendNew(names, order.Field)
	}
	names = slices.DeleteFunc(appendNew(names, index.Key...), func(name string) bool { return slices.Contains(pinned, name) })
	for i, column := range columnsNamed(index, names) {
		if i > 0 && !column.NotNull {
			return nil
		}
	}
	return names
}

func appendNew(names []string, more ...string) []string {
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func containsAll(names, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(names, name) })
}

func columnsNamed(index *catalog.Index, names []string) []catalog.Column {
	columns := make([]catalog.Column, len(names))
	for i, name := range names {
		columns[i], _ = index.Column(name)
	}
	return columns
}

// leads reports whether sql is the first pinned column. It may be called on nil.
func (k *seek) leads(sql string) bool {
	return k != nil && len(k.pinned) > 0 && columnSQL(k.pinned[0]) == sql
}

// split returns the pinned columns as terms that spell the index's order, and the
// other terms with their part of position. A btree seeks to no row that starts with a pinned column.
func (k *seek) split(terms []term, position []*string) (pinned, free []term, rest []*string) {
	for i, t := range terms {
		if !slices.ContainsFunc(k.pinned, func(column catalog.Column) bool { return columnSQL(column) == t.sql }) {
			if free = append(free, t); position != nil {
				rest = append(rest, position[i])
			}
		}
	}
	for _, column := range k.pinned {
		pinned = append(pinned, term{sql: columnSQL(column), descending: free[0].descending})
	}
	return pinned, free, rest
}
