package read

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
)

// Predicate returns the SQL stage of a `where` over PQS's row, or nil when it
// keeps everything. It cannot raise, because the planner may run it on rows of
// any template. A key below a scalar reads as null here; the jq stage raises on it.
func Predicate(source grammar.Source, event Event, where grammar.Node) sql.Expr {
	return predicate{source, event}.condition(grammar.ConditionOf(where))
}

type predicate struct {
	source grammar.Source
	event  Event
}

// condition meets no negation, so SQL's NULL can stand for false everywhere. Nil stands for true.
func (p predicate) condition(c grammar.Condition) sql.Expr {
	switch {
	case c.Late:
		return nil
	case c.Kind == grammar.ConditionEquality:
		return p.equality(c.Left, c.Right, c.Op == grammar.OpEqual)
	case c.Kind == grammar.ConditionOrder:
		field, _ := p.path(c.Left)
		return order(c, p.event.field(field))
	case c.Kind == grammar.ConditionMember:
		field, _ := p.path(c.Left)
		return member(c, p.event.field(field))
	}
	var parts []sql.Expr
	for _, part := range c.Parts {
		if test := p.condition(part); test != nil {
			parts = append(parts, test)
		} else if c.Kind == grammar.ConditionAny {
			return nil
		}
	}
	switch {
	case len(parts) == 0 && c.Kind == grammar.ConditionAny:
		return sql.Keyword("false")
	case len(parts) == 0:
		return nil
	case c.Kind == grammar.ConditionAny:
		return sql.Op("OR", parts...)
	}
	return sql.Op("AND", parts...)
}

// order applies a [grammar.ConditionOrder] to its field, a bigint. It is never NULL.
func order(test grammar.Condition, field sql.Expr) sql.Expr {
	bound, _ := grammar.Constant(test.Right)
	holds := sql.Op(string(test.Op), field, sql.Keyword(bound.Value))
	if test.Op == grammar.OpLess || test.Op == grammar.OpLessEqual {
		return sql.Postfix{Operand: holds, Op: "IS NOT FALSE"}
	}
	return sql.Postfix{Operand: holds, Op: "IS TRUE"}
}

// member applies a [grammar.ConditionMember] to its list, a text[]. It is never NULL.
func member(test grammar.Condition, list sql.Expr) sql.Expr {
	has := sql.Op("@>", list, sql.Array{Text(test.Right)})
	if test.Op == grammar.OpEqual {
		return sql.Postfix{Operand: has, Op: "IS TRUE"}
	}
	return sql.Postfix{Operand: has, Op: "IS NOT TRUE"}
}

func (p predicate) equality(left, right grammar.Node, equal bool) sql.Expr {
	op := "IS DISTINCT FROM"
	if equal {
		op = "="
	}
	field, keys := p.path(left)
	asJSON := field.HasKeys() || field.Kind == grammar.FieldTime
	literal, constant := grammar.Constant(right)
	_, open := right.(*grammar.Template)
	switch {
	case open && asJSON:
		return sql.Op(op, p.json(field, keys), sql.Fn("to_jsonb", Text(right)))
	case !open && !constant:
		return sql.Op(op, orNull(p.json(field, keys)), orNull(p.json(p.path(right))))
	case constant && literal.Kind == grammar.LiteralNull:
		return sql.Op(op, orNull(p.json(field, keys)), sql.String("null"))
	case asJSON:
		return sql.Op(op, p.json(field, keys), sql.String(literalJSON(literal)))
	case open || literal.Kind == grammar.LiteralString:
		return sql.Op(op, p.event.field(field), Text(right))
	}
	return sql.Op(op, p.event.field(field), sql.Keyword(literal.Value))
}

// path splits a path of a valid `where` into its field and the keys below it.
func (p predicate) path(node grammar.Node) (field grammar.Field, keys []sql.Expr) {
	steps := node.(*grammar.Path).Steps
	name, _ := steps[0].Key()
	field, _ = grammar.FindField(grammar.Fields(p.source), name)
	for _, step := range steps[1:] {
		keys = append(keys, Text(step.Index))
	}
	return field, keys
}

func (p predicate) json(field grammar.Field, keys []sql.Expr) sql.Expr {
	value := p.event.field(field)
	switch {
	case !field.HasKeys():
		return sql.Fn("to_jsonb", value)
	case len(keys) == 0:
		return value
	case slices.ContainsFunc(keys, mayBeInteger):
		return sql.Op("->", append([]sql.Expr{value}, keys...)...)
	}
	return sql.Op("#>", value, sql.Array(keys))
}

// mayBeInteger reports whether #> could take a key for a position in an array, as it could a parameter's value.
func mayBeInteger(key sql.Expr) bool {
	text, known := key.(sql.String)
	return !known || strings.Trim(strings.TrimSpace(string(text)), "+-0123456789") == ""
}

func orNull(value sql.Expr) sql.Expr { return sql.Fn("coalesce", value, sql.String("null")) }

func literalJSON(literal grammar.Literal) string {
	if literal.Kind != grammar.LiteralString {
		return literal.Value
	}
	quoted, _ := json.Marshal(literal.Value) // A string always marshals.
	return string(quoted)
}
