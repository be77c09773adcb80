package read

import (
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
)

// Parameters names the jsonb object of parameter values. It must be in scope,
// with a string for each, wherever the SQL of a filter with parameters stands.
const Parameters = "parameters"

// Parameter returns a parameter's value as text.
func Parameter(name string) sql.Expr { return sql.Op("->>", sql.Name{Parameters}, sql.String(name)) }

// Text returns a string literal, or a template of parameters alone.
func Text(node grammar.Node) sql.Expr {
	template, ok := node.(*grammar.Template)
	if !ok {
		return sql.String(node.(*grammar.Literal).Value)
	}
	var parts []sql.Expr
	for i, text := range template.Texts {
		if text != "" {
			parts = append(parts, sql.String(text))
		}
		if i < len(template.Values) {
			parts = append(parts, Parameter(template.Values[i].(*grammar.Parameter).Name))
		}
	}
	return sql.Op("||", parts...)
}
