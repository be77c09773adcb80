package compiler

import (
	"strings"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// checkSyntax finds nothing in a build that lacks PostgreSQL's parser. The migration then does.
func checkSyntax(filter *grammar.Filter) grammar.Diagnostics {
	if err := sqlgen.Check(filter.View.Query); err != nil {
		return grammar.Diagnostics{filter.ErrorAtKey("sql", "%v", err)}
	}
	return nil
}

func explainView(compiled catalog.Compiled) Explanation {
	entry, view := compiled.Entry, compiled.Entry.View
	explanation := Explanation{Name: entry.Name, Indexes: append([][]string{}, entry.Indexes...), SQL: compiled.SQL}
	for _, input := range view.Inputs {
		if view.Stored() {
			input.Name += ", by " + strings.Join(input.Per, ", ")
		}
		explanation.Calls = append(explanation.Calls, input.Name)
	}
	explanation.Calls = append(explanation.Calls, view.Tables...)
	for i, column := range entry.Columns {
		reason := "stored, and computed again when a row of its group changes"
		switch {
		case !view.Stored():
			reason = "computed on request"
		case i < len(view.Per):
			reason = "names the group"
		case view.Running != nil && i >= len(entry.Columns)-len(view.Running.Values):
			reason = "a running total, in the order of " + strings.Join(view.Running.OrderBy, ", ")
		}
		explanation.Columns = append(explanation.Columns, ExplainedColumn{Name: column.Name, Type: column.Type, Engine: "sql", Reason: reason})
	}
	return explanation
}
