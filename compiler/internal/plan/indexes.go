package plan

import (
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// scalarTypes are those that a btree can serve every query on.
var scalarTypes = []string{typeNumeric, typeBigint, typeTime, "boolean", typeText}

// planIndexes lists the database indexes: the declared ones, and one for each party and time column.
func (x *Index) planIndexes() grammar.Diagnostics {
	r := resolver{filter: x.Filter}
	for _, columns := range x.Filter.Indexes {
		for _, name := range columns {
			r.column([]string{"indexes"}, x.Entry.Name, x.nameable(), name, scalarTypes...)
		}
		addIndex(&x.Entry, columns)
	}
	for i, column := range x.Entry.Columns {
		if x.Filter.Columns[i].Queryable || column.Type == typeTime || column.Type == typeText && callsParty(x.Filter.Columns[i].Expression.Tree) {
			addIndex(&x.Entry, []string{column.Name})
		}
	}
	addIndex(&x.Entry, []string{"_effective_at"})
	return r.problems
}

func addIndex(entry *catalog.Entry, columns []string) {
	if !slices.ContainsFunc(entry.Indexes, func(other []string) bool { return slices.Equal(other, columns) }) {
		entry.Indexes = append(entry.Indexes, columns)
	}
}

func callsParty(tree grammar.Node) (found bool) {
	grammar.Walk(tree, func(node grammar.Node) bool {
		call, ok := node.(*grammar.Call)
		found = found || ok && strings.TrimSuffix(call.Name, "_or_null") == "party"
		return !found
	})
	return found
}
