package typed

import (
	"strings"

	"github.com/cindex-project/cindex/compiler/internal/daml"
	"github.com/cindex-project/cindex/grammar"
)

const (
	// asText refuses all but strings, as party() does, and asks for no database index.
	asText    = `ltrimstr("")`
	asBoolean = `if type == "boolean" then . == true else error("not a boolean") end`
)

// coercions give each scalar its column. They become part of an index's identity, so they must never change.
var coercions = map[daml.Kind]string{
	daml.Numeric: "decimal(.)", daml.Int64: "int(.)", daml.Timestamp: "time(.)", daml.Party: "party(.)", daml.Bool: asBoolean,
	daml.Text: asText, daml.ContractID: asText, daml.Date: asText, daml.Enum: asText,
}

// Column returns the expression that reads a path as a kind. What is no scalar stays JSON.
func Column(path string, kind daml.Kind, nullable bool) string {
	coercion := coercions[kind]
	switch call, isCall := strings.CutSuffix(coercion, "(.)"); {
	case coercion == "":
		return path
	case nullable:
		return path + " | " + keepingNull(coercion)
	case isCall:
		return call + "(" + path + ")"
	}
	return path + " | " + coercion
}

func keepingNull(coercion string) string {
	return "if . == null then null else " + coercion + " end"
}

var booleanCoercion = grammar.Canonical(parsed(asBoolean, 0))

func isBooleanCoercion(n *grammar.If) bool {
	call, ok := n.Else.(*grammar.Call)
	return ok && call.Name == "error" && grammar.Canonical(n) == booleanCoercion
}

// parsed parses one of the texts above, so that messages about it point at a given place.
func parsed(text string, at grammar.Pos) grammar.Node {
	expression, err := grammar.ParseSelect("", 1, text)
	if err != nil {
		panic(err)
	}
	grammar.Walk(expression.Tree, func(node grammar.Node) bool {
		switch n := node.(type) {
		case *grammar.Call:
			n.Pos = at
		case *grammar.If:
			n.Pos = at
		}
		return true
	})
	return expression.Tree
}
