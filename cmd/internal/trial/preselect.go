package trial

import (
	"encoding/json"

	"github.com/cindex-project/cindex/grammar"
)

// preselects is the stage of a `where` that the database runs. It cannot fail:
// a key below anything but an object reads as null.
func preselects(where grammar.Node, record map[string]any) bool {
	condition, negated := grammar.Negated(where)
	binary, ok := condition.(*grammar.Binary)
	if !ok {
		return true // The only other valid `where` is the literal true.
	}
	var holds bool
	switch binary.Op {
	case grammar.OpAnd:
		holds = preselects(binary.Left, record) && preselects(binary.Right, record)
	case grammar.OpOr:
		holds = preselects(binary.Left, record) || preselects(binary.Right, record)
	default:
		holds = equal(operand(binary.Left, record), operand(binary.Right, record)) == (binary.Op == grammar.OpEqual)
	}
	return holds != negated
}

func operand(node grammar.Node, record map[string]any) any {
	if literal, ok := grammar.Constant(node); ok {
		return literalValue(literal)
	}
	field, keys, _ := grammar.FieldPath(node)
	value := record[field]
	for _, key := range keys {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

func literalValue(literal grammar.Literal) any {
	switch literal.Kind {
	case grammar.LiteralNull:
		return nil
	case grammar.LiteralTrue, grammar.LiteralFalse:
		return literal.Kind == grammar.LiteralTrue
	case grammar.LiteralString:
		return literal.Value
	default:
		return json.Number(literal.Value)
	}
}
