package scan

import (
	"encoding/json"

	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
)

// Predicate returns the SQL stage of a `where` over PQS's row, or nil when it
// keeps everything. It cannot raise, because the planner may run it on rows of
// any template. A key below a scalar reads as null here; the jq stage raises on it.
func Predicate(source grammar.Source, event Event, where grammar.Node) sql.Expr {
	if _, always := where.(*grammar.Literal); always {
		return nil
	}
	return predicate{source, event}.condition(where, false)
}

type predicate struct {
	source grammar.Source
	event  Event
}

// condition pushes each negation down to its comparison, so that SQL's NULL can stand for false everywhere.
func (p predicate) condition(node grammar.Node, negated bool) sql.Expr {
	node, flipped := grammar.Negated(node)
	negated = negated != flipped
	binary := node.(*grammar.Binary)
	if binary.Op == grammar.OpEqual || binary.Op == grammar.OpNotEqual {
		return p.comparison(binary.Left, binary.Right, (binary.Op == grammar.OpEqual) != negated)
	}
	op := "OR"
	if (binary.Op == grammar.OpAnd) != negated {
		op = "AND"
	}
	var operands []sql.Expr
	for _, side := range []grammar.Node{binary.Left, binary.Right} {
		operand := p.condition(side, negated)
		if chain, ok := operand.(sql.Infix); ok && chain.Op == op {
			operands = append(operands, chain.Operands...)
		} else {
			operands = append(operands, operand)
		}
	}
	return sql.Op(op, operands...)
}

func (p predicate) comparison(left, right grammar.Node, equal bool) sql.Expr {
	if _, constant := grammar.Constant(left); constant {
		left, right = right, left
	}
	op := "IS DISTINCT FROM"
	if equal {
		op = "="
	}
	field, keys := p.path(left)
	literal, constant := grammar.Constant(right)
	switch {
	case !constant:
		return sql.Op(op, orNull(p.json(field, keys)), orNull(p.json(p.path(right))))
	case literal.Kind == grammar.LiteralNull:
		return sql.Op(op, orNull(p.json(field, keys)), sql.String("null"))
	case field.HasKeys() || field.Kind == grammar.FieldTime:
		return sql.Op(op, p.json(field, keys), sql.String(literalJSON(literal)))
	case literal.Kind == grammar.LiteralString:
		return sql.Op(op, p.event.Field(field), sql.String(literal.Value))
	}
	return sql.Op(op, p.event.Field(field), sql.Keyword(literal.Value))
}

func (p predicate) path(node grammar.Node) (grammar.Field, []string) {
	name, keys, _ := grammar.FieldPath(node)
	field, _ := grammar.LookupField(p.source, name)
	return field, keys
}

func (p predicate) json(field grammar.Field, keys []string) sql.Expr {
	value := p.event.Field(field)
	if !field.HasKeys() {
		return sql.Fn("to_jsonb", value)
	}
	if len(keys) == 0 {
		return value
	}
	path := make(sql.Array, len(keys))
	for i, key := range keys {
		path[i] = sql.String(key)
	}
	return sql.Op("#>", value, path)
}

func orNull(value sql.Expr) sql.Expr { return sql.Fn("coalesce", value, sql.String("null")) }

func literalJSON(literal grammar.Literal) string {
	if literal.Kind != grammar.LiteralString {
		return literal.Value
	}
	quoted, _ := json.Marshal(literal.Value) // A string always marshals.
	return string(quoted)
}
