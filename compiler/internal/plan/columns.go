package plan

import (
	"slices"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

// The types that keys and aggregates care about.
const (
	typeNumeric = "numeric"
	typeBigint  = "bigint"
	typeTime    = "timestamptz"
	typeText    = "text"
	typeJSON    = "jsonb"
)

// The reserved columns that an index, a rollup or a relation may name.
var (
	recordColumns = []sqlgen.EntryColumn{
		{Name: "_offset", Type: typeBigint}, {Name: "_effective_at", Type: typeTime}, {Name: "_transaction_id", Type: typeText},
		{Name: "_contract_id", Type: typeText}, {Name: "_template_fqn", Type: typeText},
	}
	contractColumns = []sqlgen.EntryColumn{
		{Name: "_archived_at_offset", Type: typeBigint}, {Name: "_created_at_offset", Type: typeBigint},
		{Name: "_created_effective_at", Type: typeTime}, {Name: "_created_transaction_id", Type: typeText},
	}
)

// nameable lists the columns that other keys of a filter may name.
func (x *Index) nameable() []sqlgen.EntryColumn {
	if x.HoldsContracts() {
		return slices.Concat(x.Entry.Columns, recordColumns, contractColumns)
	}
	return slices.Concat(x.Entry.Columns, recordColumns)
}

// A resolver looks up the columns that one key of a filter names, and collects what is wrong with them.
type resolver struct {
	filter   *grammar.Filter
	problems grammar.Diagnostics
}

func (r *resolver) refuse(path []string, hint, format string, args ...any) {
	r.problems = append(r.problems, r.filter.ErrorAtPath(path, format, args...).Suggest(hint))
}

// column finds name among the columns of owner. Given types, it must have one of them.
func (r *resolver) column(path []string, owner string, columns []sqlgen.EntryColumn, name string, types ...string) sqlgen.EntryColumn {
	i := slices.IndexFunc(columns, func(c sqlgen.EntryColumn) bool { return c.Name == name })
	if i < 0 {
		names := make([]string, len(columns))
		for n, column := range columns {
			names[n] = column.Name
		}
		r.refuse(path, grammar.ChooseFrom(name, names), "%s has no column %q", owner, name)
		return sqlgen.EntryColumn{Name: name}
	}
	if len(types) > 0 && !slices.Contains(types, columns[i].Type) {
		r.refuse(path, "Give it a fitting type in [select] with "+coercions(types)+".", "the column %q is %s, which does not fit here", name, columns[i].Type)
	}
	return columns[i]
}

func coercions(types []string) string {
	calls := map[string]string{typeNumeric: "decimal()", typeBigint: "int()", typeTime: "time()", typeText: "party() or tostring"}
	text := calls[types[0]]
	for _, kind := range types[1:] {
		if call := calls[kind]; call != "" {
			text += ", " + call
		}
	}
	return text
}
