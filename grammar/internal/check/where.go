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

// Where finds what a version does not allow in a `where`.
func Where(record Record, version int, tree syntax.Node) []syntax.Problem {
	w := where{record: record}
	if literal, ok := tree.(*syntax.Literal); version > 1 {
		w.general(tree)
	} else if !ok || literal.Kind != syntax.True {
		w.condition(tree)
	}
	return w.findings
}

type where struct {
	findings
	record Record
}

// condition checks the grammar of version 1.
func (w *where) condition(node syntax.Node) {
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
		w.add(binary, "`where` cannot order values", orderAdvice(binary))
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
	left, leftIsConstant := condition.Fixed(binary.Left), condition.IsFixed(binary.Left)
	right, rightIsConstant := condition.Fixed(binary.Right), condition.IsFixed(binary.Right)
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
	for _, step := range path.Steps {
		w.step(step)
	}
	name, keys, ok := syntax.FieldPath(path)
	if !ok || w.record.Source == "" || len(w.findings) == MaxProblems {
		return schema.Field{}
	}
	field, ok := w.field(w.record, path, name)
	if ok && len(keys) > 0 && !w.hasKeys(field, path) {
		return schema.Field{}
	}
	return field
}

func (w *where) hasKeys(field schema.Field, path *syntax.Path) bool {
	if !field.HasKeys() {
		w.add(path.Steps[1], fmt.Sprintf("`.%s` has no keys", field.Name), "Only .payload, .contract_key, .argument, .result and the event ids have keys.")
	}
	return field.HasKeys()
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
	if _, err := strconv.ParseFloat(literal.Value, 64); err != nil && condition.IsNumber(literal.Kind) {
		w.add(literal, "the number is outside the range of a 64-bit float", "Daml numbers are strings in a record: put it in quotes.")
	}
	if wanted, ok := condition.Fits(literal.Kind, field); !ok {
		w.add(literal, fmt.Sprintf("the literal does not fit `.%s`", field.Name), "Compare this field with "+wanted+".")
	}
}

func orderAdvice(comparison *syntax.Binary) string {
	if strings.Contains(syntax.Print(comparison), "offset") {
		return "To limit offsets, use start_offset, or --from on `cindex run`."
	}
	return Version2Advice
}
