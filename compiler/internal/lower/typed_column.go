package lower

import (
	"slices"

	"github.com/cindex-project/cindex/grammar"
)

// The coercions that a package's types put on columns have shorter SQL than their parts would give.

// checksString reports whether a call is ltrimstr(""), which only refuses what is no string.
func checksString(call *grammar.Call) bool {
	if call.Name != "ltrimstr" {
		return false
	}
	prefix, ok := grammar.Constant(call.Args[0])
	return ok && prefix.Kind == grammar.LiteralString && prefix.Value == ""
}

// optionalCoercion splits `subject | if . == null then null else coercion end`, for a coercion that refuses null.
func optionalCoercion(tree grammar.Node) (subject, coercion grammar.Node) {
	pipe, ok := tree.(*grammar.Binary)
	if !ok || pipe.Op != grammar.OpPipe {
		return nil, nil
	}
	if isIdentity(pipe.Left) {
		return optionalCoercion(pipe.Right)
	}
	guard, ok := pipe.Right.(*grammar.If)
	if !ok || grammar.Canonical(guard.Condition) != ". == null" || grammar.Canonical(guard.Then) != "null" ||
		!slices.Contains([]string{"decimal(.)", "int(.)", "time(.)", "_time(.)", "party(.)", "text(.)", `ltrimstr("")`}, grammar.Canonical(guard.Else)) {
		return nil, nil
	}
	return pipe.Left, guard.Else
}

// optionalColumn stores what the coercion gives, which is NULL for null already.
// As an `if`, the value would be spelt as JSON and parsed a second time.
func (l *lowerer) optionalColumn(tree grammar.Node, name *term, columnType string) (value *term, failure []arm) {
	subject, coercion := optionalCoercion(tree)
	if subject == nil {
		return nil, nil
	}
	in := l.lower(subject, l.record())
	if in.shape != single || in.form != formJSON || in.kind != kindUnknown || in.fail == nil {
		return nil, nil
	}
	out := l.lower(coercion, in.sure())
	if out.form.sqlType() != columnType {
		return nil, nil
	}
	refused := l.lazyCases([]arm{{l.isNull(out.value), l.compare("<>", in.sure(), l.nullLiteral()).value}}, l.null(typeBoolean))
	return out.value, []arm{
		{l.isNull(in.value), l.lazy("jq_failure", name, in.fail)},
		{refused, l.lazy("jq_failure", name, out.fail)},
	}
}
