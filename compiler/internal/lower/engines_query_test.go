package lower_test

import (
	"github.com/cindex-project/cindex/compiler/internal/lower"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

// evaluationSQL returns a SELECT that evaluates a filter over the named relation
// of records, in a database that has cindex's functions, with TimeZone UTC.
//
// The relation needs "offset", and a column for each field that the filter reads:
// jsonb, bigint, boolean, text[], timestamptz or text, with NULL for null. For a
// filter with parameters it also needs "parameters", a jsonb object of strings. The
// result has a row for each record that the jq stage of where keeps: _offset,
// _failure, then the filter's columns. _failure is NULL, or {"column", "error"},
// or {"deferred": true} for a record that needs gojq.
func evaluationSQL(filter *grammar.Filter, relation string) (string, error) {
	var types []string
	for _, column := range filter.Columns {
		types = append(types, lower.ColumnType(column.Expression))
	}
	program, err := lower.Document(filter, types)
	if err != nil {
		return "", err
	}
	query := sqlgen.Select{
		Columns: []sqlgen.Column{{Value: sqlgen.Name{"r", "offset"}, As: "_offset"}, {Value: program.Failure, As: "_failure"}},
		From:    append([]sqlgen.Source{{Of: sqlgen.Name{relation}, As: "r"}}, program.Stages...),
		Where:   program.Keep,
	}
	for i, column := range filter.Columns {
		query.Columns = append(query.Columns, sqlgen.Column{Value: program.Columns[i].Value, As: column.Name, Comment: column.Expression.Text})
	}
	return sqlgen.Print(query), nil
}
