package lower

import "github.com/cindex-project/cindex/grammar"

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

	"party": typeText, "tostring": typeText, "tojson": typeText, "type": typeText, "join": typeText,
	"ascii_downcase": typeText, "ascii_upcase": typeText, "ltrimstr": typeText, "rtrimstr": typeText,

	"not": typeBoolean, "has": typeBoolean, "in": typeBoolean, "contains": typeBoolean,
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

// columnType gives the SQL type of a column.
func columnType(tree grammar.Node, source grammar.Source) string {
	if found := (typing{source: source, onRecord: true}).of(tree); found != typeNeutral {
		return found
	}
	return typeJSON
}

// typing applies the rule at a place where the input is, or is not, the record itself.
type typing struct {
	source   grammar.Source
	onRecord bool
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
		return sharedType(t.of(n.Body), typing{source: t.source}.of(n.Catch))
	case *grammar.Call:
		if (n.Name == "one_of" || n.Name == "first") && len(n.Args) == 1 {
			return t.of(n.Args[0])
		}
		if found, ok := callTypes[n.Name]; ok {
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
	field, _ := grammar.LookupField(t.source, name)
	if found, ok := fieldTypes[field.Kind]; ok {
		return found
	}
	return typeJSON
}

func (t typing) ofBinary(n *grammar.Binary) string {
	switch n.Op {
	case grammar.OpPipe:
		return typing{source: t.source, onRecord: t.onRecord && isIdentity(n.Left)}.of(n.Right)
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
