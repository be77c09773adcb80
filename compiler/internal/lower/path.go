package lower

import (
	"regexp"
	"slices"

	"github.com/cindex-project/cindex/grammar"
)

// maxKeys keeps a call within PostgreSQL's 100 arguments.
const maxKeys = 64

// integerKey matches the keys that the #> operator would also take for an array index.
var integerKey = regexp.MustCompile(`^[\s\v]*[-+]?[0-9]+$`)

func (l *lowerer) path(n *grammar.Path, in result) result {
	operands := []result{l.lower(n.Subject, in)}
	for _, step := range n.Steps {
		for _, node := range stepOperands(step) {
			operands = append(operands, l.lower(node, in))
		}
	}
	return l.product(operands, func(values []result) result { return l.steps(values[0], n.Steps, values[1:]) })
}

// stepOperands lists the expressions inside a step. An open bound is null.
func stepOperands(step grammar.Step) []grammar.Node {
	switch step.Kind {
	case grammar.StepIndex:
		return []grammar.Node{step.Index}
	case grammar.StepSlice:
		bounds := []grammar.Node{step.From, step.To}
		for i, bound := range bounds {
			if bound == nil {
				bounds[i] = &grammar.Literal{Kind: grammar.LiteralNull}
			}
		}
		return bounds
	}
	return nil
}

// steps applies steps to a value, given the values of their operands.
func (l *lowerer) steps(subject result, steps []grammar.Step, operands []result) result {
	var next result
	taken, used := 1, len(stepOperands(steps[0]))
	switch key, isKey := steps[0].Key(); {
	case isKey && subject.kind == kindRecord:
		next = l.field(key)
	case isKey && !integerKey.MatchString(key):
		taken = keyRun(steps)
		used = taken
		key, _ = steps[taken-1].Key()
		next = l.keys(subject, operands[:taken], alias(key))
	case steps[0].Kind == grammar.StepIndex && isPosition(steps[0].Index):
		next = l.outcome(l.inlined("element", "jq_nth", l.json(subject), l.json(operands[0])), raises, subject.weight)
	case steps[0].Kind == grammar.StepIndex:
		next = l.index(subject, operands[0])
	case steps[0].Kind == grammar.StepSlice:
		next = l.outcome(l.call("slice", "jq_slice", l.json(subject), l.json(operands[0]), l.json(operands[1])), raises, subject.weight)
	default:
		next = l.iterate(subject)
	}
	if steps[0].Optional {
		next = l.suppress(next)
	}
	if taken == len(steps) {
		return next
	}
	return l.each(next, func(value result) result { return l.steps(value, steps[taken:], operands[used:]) })
}

// isPosition reports whether an index is a constant that fits PostgreSQL's integer.
func isPosition(index grammar.Node) bool {
	const mostDigits = 9
	literal, ok := grammar.Constant(index)
	return ok && literal.Kind == grammar.LiteralInteger && len(literal.Value) <= mostDigits
}

// keyRun counts the leading steps that one lookup can take together.
func keyRun(steps []grammar.Step) int {
	steps = steps[:min(len(steps), maxKeys)]
	end := slices.IndexFunc(steps, func(step grammar.Step) bool {
		key, ok := step.Key()
		return !ok || integerKey.MatchString(key) || step.Optional != steps[0].Optional
	})
	if end < 0 {
		return len(steps)
	}
	return end
}

// keys reads a run of string keys in one lookup, which copies nothing on the way down.
func (l *lowerer) keys(subject result, keys []result, name string) result {
	args := []*term{l.json(subject)}
	function := "jq_get"
	if subject.column != nil && subject.columnForm == formJSON {
		args[0], function = subject.column, "jq_field"
	}
	for _, key := range keys {
		args = append(args, l.bare(key.value))
	}
	spec := callSpec(name, function, args)
	spec.Repeats = true
	if function == "jq_get" {
		spec.Strict = args
	}
	return result{value: l.graph.Term(spec), fail: l.lazy("jq_get_error", args...), ends: raises, weight: subject.weight}
}

func (l *lowerer) index(subject, index result) result {
	ends, weight := raises, subject.weight
	if index.form == formJSON && (index.kind == kindUnknown || index.kind == kindArray) {
		ends |= l.deferring(tooLarge) // an array as the index is a search
	}
	return l.outcome(l.call("element", "jq_index", l.json(subject), l.json(index)), ends, weight)
}

// iterate is `.[]`.
func (l *lowerer) iterate(subject result) result {
	value := l.json(subject)
	out := result{shape: elements, value: value, weight: subject.weight}
	if subject.kind != kindArray {
		out.value = l.inlined(value.Name()+"_items", "jq_items", value)
		out.fail, out.ends = l.unusable(value, "iterable (array or object)"), raises
	}
	return out
}
