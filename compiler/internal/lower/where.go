package lower

import (
	"github.com/cindex-project/cindex/compiler/internal/lower/graph"
	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

// where lowers the jq stage of a where. Its grammar allows one output and no deferral.
func (l *lowerer) where(tree grammar.Node) (keep *term, failure []arm) {
	condition := grammar.ConditionOf(tree)
	if condition.Kind == grammar.ConditionAll && len(condition.Parts) == 0 {
		return nil, nil
	}
	test := l.condition(condition, l.record())
	if test.fail == nil {
		return test.value, nil
	}
	failed := arm{l.isNull(test.value), l.lazy("jq_failure", l.keyword("NULL"), test.fail)}
	return l.coalesce(test.value, l.keyword("true")), []arm{failed}
}

func (l *lowerer) condition(c grammar.Condition, record result) result {
	switch c.Kind {
	case grammar.ConditionAll:
		return l.chain(grammar.OpAnd, c.Parts, record)
	case grammar.ConditionAny:
		return l.chain(grammar.OpOr, c.Parts, record)
	case grammar.ConditionMember:
		name, _, _ := grammar.FieldPath(c.Left)
		return l.firstStageTest(read.Member, c, l.fieldColumn(name))
	case grammar.ConditionOrder:
		return l.firstStageTest(read.Order, c, l.stored(l.lower(c.Left, record), typeBigint))
	}
	return l.pair(l.lower(c.Left, record), l.lower(c.Right, record), func(a, b result) result {
		if c.Kind == grammar.ConditionCoerced {
			// In a column a decimal compares as the string that it is. Here it is a number.
			return l.boolean(l.scalar("test", comparisons[c.Op], a.value, b.value))
		}
		return l.compare(comparisons[c.Op], a, b)
	})
}

func (l *lowerer) chain(op grammar.Operator, parts []grammar.Condition, record result) result {
	out := l.condition(parts[0], record)
	for _, part := range parts[1:] {
		out = l.logic(op, out, l.condition(part, record))
	}
	return out
}

// firstStageTest is a test that cannot fail, and so has the same SQL in both stages.
func (l *lowerer) firstStageTest(build func(grammar.Condition, sqlgen.Expr) sqlgen.Expr, test grammar.Condition, subject *term) result {
	return l.boolean(l.graph.Term(graph.Spec{Name: "test", Args: []*term{subject}, Small: true,
		Build: func(e []sqlgen.Expr) sqlgen.Expr { return build(test, e[0]) }}))
}
