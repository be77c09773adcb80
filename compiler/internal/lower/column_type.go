package lower

import (
	"maps"
	"strings"

	"github.com/cindex-project/cindex/grammar"
)

// The rule in this file is a promise to users: it reads only the text of an
// expression, so that a cleverer lowering never changes a column's type.

const (
	typeNumeric = "numeric"
	typeBigint  = "bigint"
	typeTime    = "timestamptz"
	typeText    = "text"
	typeBoolean = "boolean"
	typeJSON    = "jsonb"
	// typeNeutral belongs to null, empty and error, which fit any type.
	typeNeutral = ""
)

var callTypes = map[string]string{
	"decimal": typeNumeric, "int": typeBigint, "time": typeTime,

	"party": typeText, "text": typeText, "trim": typeText, "tostring": typeText, "tojson": typeText, "type": typeText, "join": typeText,
	"ascii_downcase": typeText, "ascii_upcase": typeText, "ltrimstr": typeText, "rtrimstr": typeText,

	"not": typeBoolean, "test": typeBoolean, "IN": typeBoolean, "has": typeBoolean, "in": typeBoolean, "contains": typeBoolean,
	"startswith": typeBoolean, "endswith": typeBoolean, "any": typeBoolean, "all": typeBoolean,

	"empty": typeNeutral, "error": typeNeutral,
}

var fieldTypes = map[grammar.FieldKind]string{
	grammar.FieldInteger: typeBigint, grammar.FieldBoolean: typeBoolean,
	grammar.FieldString: typeText, grammar.FieldTime: typeText, grammar.FieldBytes: typeText, grammar.FieldRange: typeText,
}

var literalTypes = map[grammar.LiteralKind]string{
	grammar.LiteralNull: typeNeutral, grammar.LiteralFalse: typeBoolean, grammar.LiteralTrue: typeBoolean,
	grammar.LiteralInteger: typeJSON, grammar.LiteralFloat: typeJSON, grammar.LiteralString: typeText,
}

// ColumnType gives the SQL type of a column.
func ColumnType(expression grammar.Expression) string {
	found := typing{fields: expression.Readable(), onRecord: true}.of(expression.Tree)
	switch {
	case found != typeNeutral && found != typeJSON:
		return found
	case expression.Numeric():
		return typeNumeric
	}
	return typeJSON
}

// typing applies the rule at a place where the input is, or is not, the record itself.
type typing struct {
	fields    []grammar.Field
	onRecord  bool
	variables map[string]string
}

// on is the same place with another input.
func (t typing) on(record bool) typing {
	t.onRecord = record
	return t
}

func (t typing) of(node grammar.Node) string {
	switch n := node.(type) {
	case nil:
		return typeNeutral
	case *grammar.Literal:
		return literalTypes[n.Kind]
	case *grammar.Template:
		return typeText
	case *grammar.Path:
		return t.ofPath(n)
	case *grammar.Binary:
		return t.ofBinary(n)
	case *grammar.If:
		return sharedType(t.of(n.Then), t.of(n.Else))
	case *grammar.Try:
		return sharedType(t.of(n.Body), t.on(false).of(n.Catch))
	case *grammar.Binding:
		inner := map[string]string{}
		maps.Copy(inner, t.variables)
		inner[n.Name], t.variables = t.of(n.Source), inner
		return t.of(n.Body)
	case *grammar.Variable:
		return t.variables[n.Name]
	case *grammar.Call:
		if (n.Name == "one_of" || n.Name == "first") && len(n.Args) == 1 {
			return t.of(n.Args[0])
		}
		if found, ok := callTypes[strings.TrimSuffix(n.Name, "_or_null")]; ok {
			return found
		}
	}
	return typeJSON
}

func (t typing) ofPath(path *grammar.Path) string {
	if !t.onRecord || !isIdentity(path.Subject) || len(path.Steps) != 1 {
		return typeJSON
	}
	name, _ := path.Steps[0].Key()
	field, _ := grammar.FindField(t.fields, name)
	if found, ok := fieldTypes[field.Kind]; ok {
		return found
	}
	return typeJSON
}

func (t typing) ofBinary(n *grammar.Binary) string {
	switch n.Op {
	case grammar.OpPipe:
		return t.on(t.onRecord && isIdentity(n.Left)).of(n.Right)
	case grammar.OpComma, grammar.OpAlternative:
		return sharedType(t.of(n.Left), t.of(n.Right))
	case grammar.OpAdd, grammar.OpSubtract, grammar.OpMultiply, grammar.OpDivide, grammar.OpRemainder:
		return typeJSON
	}
	return typeBoolean
}

func sharedType(a, b string) string {
	switch {
	case a == typeNeutral:
		return b
	case b == typeNeutral, a == b:
		return a
	}
	return typeJSON
}

func isIdentity(node grammar.Node) bool {
	_, ok := node.(*grammar.Identity)
	return ok
}
