package check

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/condition"
	"github.com/cindex-project/cindex/grammar/internal/schema"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

const (
	conditionAdvice = "Compare paths with `==` or `!=`, and join the comparisons with `and`, `or` and `| not`."
	selectAdvice    = "Compute the value in a column of [select], and filter on it when you query."
)

var keyPattern = regexp.MustCompile(`^[A-Za-z0-9_./-]+$`)

// Where finds whatever in tree is outside the `where` grammar. With an empty
// source it skips the checks that need the list of fields.
func Where(source schema.Source, version int, tree syntax.Node) []syntax.Problem {
	if literal, ok := tree.(*syntax.Literal); ok && literal.Kind == syntax.True {
		return nil
	}
	w := where{source: source, version: version}
	w.condition(tree)
	return w.findings
}

type where struct {
	findings
	source  schema.Source
	version int
}

func (w *where) condition(node syntax.Node) {
	if w.version > 1 && w.extended(node) {
		return
	}
	switch n := node.(type) {
	case *syntax.Binary:
		w.operator(n)
	case *syntax.Path:
		w.add(n, "a path on its own is not a condition in `where`", "Compare it, as in `"+syntax.Print(n)+" == true`.")
	case *syntax.Literal:
		w.add(n, "`"+syntax.Print(n)+"` is not a condition here", "Only `true` may stand alone, as the whole `where`. "+conditionAdvice)
	default:
		w.refuse(node, conditionAdvice)
	}
}

func (w *where) operator(binary *syntax.Binary) {
	switch binary.Op {
	case syntax.OpAnd, syntax.OpOr:
		w.condition(binary.Left)
		w.condition(binary.Right)
	case syntax.OpEqual, syntax.OpNotEqual:
		w.comparison(binary)
	case syntax.OpLess, syntax.OpLessEqual, syntax.OpGreater, syntax.OpGreaterEqual:
		w.add(binary, "`where` cannot order values", "To limit offsets, use start_offset, or --from on `cindex run`.")
	case syntax.OpPipe:
		if isNegations(binary.Right) {
			w.condition(binary.Left)
		} else {
			w.add(binary, "in `where`, only `not` may follow `|`", "Inside `and` or `or`, write `(… | not)`. "+conditionAdvice)
		}
	default:
		w.refuse(binary, conditionAdvice)
	}
}

// isNegations reports whether node is `not`, or a pipe of several.
func isNegations(node syntax.Node) bool {
	if pipe, ok := node.(*syntax.Binary); ok && pipe.Op == syntax.OpPipe {
		return isNegations(pipe.Left) && isNegations(pipe.Right)
	}
	call, ok := node.(*syntax.Call)
	return ok && call.Name == "not" && len(call.Args) == 0
}

func (w *where) refuse(node syntax.Node, suggestion string) {
	construct := "this expression"
	switch n := node.(type) {
	case *syntax.Binary:
		construct = "`" + string(n.Op) + "` here"
	case *syntax.Call:
		construct = fmt.Sprintf("the function `%s/%d` here", n.Name, len(n.Args))
	case *syntax.Try:
		construct = "`?` or `try`"
	case *syntax.If:
		construct = "`if`"
	case *syntax.Template:
		construct = "string interpolation"
	case *syntax.Array, *syntax.Object:
		construct = "an array or an object"
	case *syntax.Identity:
		construct = "the whole record"
	}
	w.add(node, "`where` cannot use "+construct, suggestion)
}

func (w *where) comparison(binary *syntax.Binary) {
	left, leftIsConstant := fixed(binary.Left), condition.IsFixed(binary.Left)
	right, rightIsConstant := fixed(binary.Right), condition.IsFixed(binary.Right)
	switch {
	case leftIsConstant && rightIsConstant:
		w.add(binary, "the comparison has no path", "Put a field on one side, as in `.contract_id == \"…\"`.")
	case leftIsConstant:
		w.literal(left, w.path(binary.Right))
	case rightIsConstant:
		w.literal(right, w.path(binary.Left))
	default:
		w.path(binary.Left)
		w.path(binary.Right)
	}
}

// path checks an operand and returns its field, or the zero Field if it has none.
func (w *where) path(node syntax.Node) schema.Field {
	path, ok := node.(*syntax.Path)
	if !ok {
		w.refuse(node, selectAdvice)
		return schema.Field{}
	}
	if _, ok := path.Subject.(*syntax.Identity); !ok {
		w.add(path, "a path in `where` must start at a field", selectAdvice)
		return schema.Field{}
	}
	path = w.parameterKeys(path)
	for _, step := range path.Steps {
		w.step(step)
	}
	name, keys, ok := syntax.FieldPath(path)
	if !ok || w.source == "" || len(w.findings) == MaxProblems {
		return schema.Field{}
	}
	field, ok := w.field(w.source, path, name)
	if ok && len(keys) > 0 && !field.HasKeys() {
		w.add(path.Steps[1], fmt.Sprintf("`.%s` has no keys", name), "Only .payload, .contract_key, .argument, .result and the event ids have keys.")
		return schema.Field{}
	}
	return field
}

func (w *where) step(step syntax.Step) {
	key, isKey := step.Key()
	_, notInteger := strconv.ParseInt(key, 10, 64)
	switch {
	case !isKey:
		w.add(step, "`where` cannot use array indexes, slices, iteration or computed keys", selectAdvice)
	case step.Optional:
		w.add(step, "`where` cannot use `?`", "Remove it: a missing key is already null.")
	case !keyPattern.MatchString(key):
		w.add(step, fmt.Sprintf("`where` cannot read the key %q", key), "A key here has only ASCII letters, digits, `_`, `.`, `/` and `-`.")
	case notInteger == nil:
		w.add(step, fmt.Sprintf("`where` cannot read the key %q, because it is an integer", key), selectAdvice)
	}
}

func (w *where) literal(literal syntax.Literal, field schema.Field) {
	if literal.Kind == syntax.String && strings.ContainsRune(literal.Value, 0) {
		w.add(literal, "a string in `where` cannot hold NUL", "PostgreSQL cannot store it, so no record would match.")
	}
	if _, err := strconv.ParseFloat(literal.Value, 64); err != nil && isNumber(literal.Kind) {
		w.add(literal, "the number is outside the range of a 64-bit float", "Daml numbers are strings in a record: put it in quotes.")
	}
	if wanted, ok := fits(literal.Kind, field); !ok && literal.Kind != syntax.Null {
		w.add(literal, fmt.Sprintf("the literal does not fit `.%s`", field.Name), "Compare this field with "+wanted+".")
	}
}

func fits(kind syntax.LiteralKind, field schema.Field) (wanted string, ok bool) {
	switch field.Kind {
	case schema.Integer:
		return "a number or null", isNumber(kind)
	case schema.Boolean:
		return "true, false or null", kind == syntax.True || kind == syntax.False
	case schema.PartyList, schema.Range:
		return "null only", false
	case schema.String, schema.Time, schema.Bytes:
		return "a string or null", kind == syntax.String
	default:
		return "anything", true
	}
}

func isNumber(kind syntax.LiteralKind) bool { return kind == syntax.Integer || kind == syntax.Float }
