package query

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

func allOf(parts ...string) string { return join(parts, " AND ", "true") }
func anyOf(parts ...string) string { return join(parts, " OR ", "false") }

func join(parts []string, connective, empty string) string {
	if len(parts) == 0 {
		return empty
	}
	return "(" + strings.Join(parts, connective) + ")"
}

func (b *builder) condition(condition Condition, depth int) (string, error) {
	if b.conditions++; b.conditions > maxConditions {
		return "", refuse(LimitExceeded, "the filter has more than %d conditions: use $in for a list of values", maxConditions)
	}
	switch condition := condition.(type) {
	case All:
		return b.group(allOf, condition, depth+1)
	case Any:
		return b.group(anyOf, condition, depth+1)
	case Not:
		holds, err := b.group(allOf, []Condition{condition.Of}, depth+1)
		return holds + " IS NOT TRUE", err
	case Some:
		return b.some(condition, depth)
	}
	return b.test(condition.(Test))
}

func (b *builder) group(connect func(...string) string, conditions []Condition, depth int) (string, error) {
	if depth > maxFilterDepth {
		return "", refuse(LimitExceeded, "the filter is nested more than %d deep", maxFilterDepth)
	}
	parts := make([]string, len(conditions))
	for i, condition := range conditions {
		var err error
		if parts[i], err = b.condition(condition, depth); err != nil {
			return "", err
		}
	}
	return connect(parts...), nil
}

func (b *builder) test(test Test) (string, error) {
	target, err := b.resolve(test.Field)
	if err != nil {
		return "", err
	}
	b.tested = append(b.tested, target.column.Name)
	sql, err := b.compare(target, test.Operator, test.Operand)
	if _, worded := errors.AsType[*Refusal](err); err != nil && !worded {
		err = refuse(InvalidOperand, "the operand of %s on %s %v", test.Operator, shown(test.Field), err)
	}
	return sql, err
}

var orderings = map[Operator]string{Greater: " > ", GreaterOrEqual: " >= ", Less: " < ", LessOrEqual: " <= "}

func (b *builder) compare(target field, operator Operator, operand any) (string, error) {
	switch operator {
	case Equal:
		return b.equalsAny(target, []any{operand})
	case NotEqual:
		if operand == nil {
			return b.exists(target, true)
		}
		equal, err := b.equalsAny(target, []any{operand})
		return equal + " IS NOT TRUE", err
	case In:
		return b.in(target, operand)
	case NotIn:
		among, err := b.in(target, operand)
		return among + " IS NOT TRUE", err
	case Prefix:
		return b.prefixed(target, operand)
	case Exists:
		return b.exists(target, operand)
	}
	if sign, ok := orderings[operator]; ok {
		return b.ordered(target, sign, operand)
	}
	return "", unknownOperator(string(operator))
}

func (b *builder) exists(target field, operand any) (string, error) {
	wanted, ok := operand.(bool)
	switch {
	case !ok:
		return "", mustBe("true or false", operand)
	case wanted:
		return b.value(target) + " IS NOT NULL", nil
	}
	return b.value(target) + " IS NULL", nil
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

func (b *builder) prefixed(target field, operand any) (string, error) {
	prefix, ok := operand.(string)
	if !ok {
		return "", mustBe("a string", operand)
	}
	value := b.value(target)
	if kind := target.column.Type; kind == catalog.JSON {
		value = jsonAs(catalog.Text, value)
	} else if kind != catalog.Text {
		return "", refuse(InvalidOperand, `$prefix tests text, and %s is %s. For a list, write {"$any": {"$prefix": …}}`, shown(target.column.Name), kind)
	}
	return value + " LIKE " + b.bind(literal{likeEscaper.Replace(prefix) + "%", catalog.Text}), nil
}

func (b *builder) ordered(target field, sign string, operand any) (string, error) {
	switch target.column.Type {
	case catalog.TextArray:
		return "", refuse(InvalidOperand, "%s is a list, which has no order: use $eq or $in to test what it holds", shown(target.column.Name))
	case catalog.JSON:
		bound, err := jsonBound(operand)
		return jsonAs(bound.kind, b.value(target)) + sign + b.bind(bound), err
	}
	bound, err := literalFor(target.column.Type, operand)
	return b.seek.bound(b.value(target), sign, b.bind(bound)), err
}

func (b *builder) in(target field, operand any) (string, error) {
	operands, ok := operand.([]any)
	switch {
	case !ok:
		return "", mustBe("an array", operand)
	case len(operands) > maxInLength:
		return "", refuse(LimitExceeded, "$in on %s has %d values, and the most is %d", shown(target.column.Name), len(operands), maxInLength)
	case len(operands) == 0:
		return "false", nil
	case target.column.Type == catalog.TextArray && slices.ContainsFunc(operands, isArray):
		return "", errors.New("must hold strings, not arrays")
	}
	return b.equalsAny(target, operands)
}

func isArray(value any) bool {
	_, ok := value.([]any)
	return ok
}

// equalsAny makes one comparison for each type among the operands, however many they are.
func (b *builder) equalsAny(target field, operands []any) (string, error) {
	value, byType := b.value(target), map[catalog.Type][]string{}
	var parts []string
	if slices.Contains(operands, nil) {
		parts = append(parts, value+" IS NULL")
	}
	for _, operand := range operands {
		if operand == nil {
			continue
		}
		wanted, err := equalLiteral(target.column.Type, operand)
		if err != nil {
			return "", err
		}
		byType[wanted.kind] = append(byType[wanted.kind], wanted.text)
	}
	for _, kind := range slices.Sorted(maps.Keys(byType)) {
		parts = append(parts, b.among(target.column.Type, value, kind, byType[kind]))
	}
	return anyOf(parts...), nil
}

func equalLiteral(column catalog.Type, operand any) (literal, error) {
	if column == catalog.JSON {
		return jsonLiteral(operand)
	}
	if texts, ok := stringsOf(operand); ok && column == catalog.TextArray {
		return arrayLiteral(texts, catalog.Text), nil
	}
	return literalFor(column, operand)
}

func (b *builder) among(column catalog.Type, value string, kind catalog.Type, texts []string) string {
	if column == catalog.JSON && kind == catalog.Text {
		// In this form a database index on the column serves it.
		return value + " = ANY (ARRAY(SELECT to_jsonb(unnest(" + b.bind(arrayLiteral(texts, kind)) + "))))"
	} else if column == catalog.JSON {
		value = jsonAs(kind, value)
	}
	switch {
	case column == catalog.TextArray && kind == catalog.Text:
		return value + " && " + b.bind(arrayLiteral(texts, kind))
	case b.byContract(value) && len(texts) == 1:
		return isContract(b.bind(literal{texts[0], kind}))
	case b.byContract(value):
		return amongContracts(b.bind(arrayLiteral(texts, kind)))
	case len(texts) == 1 && b.seek.leads(value):
		// Given plain equality, the planner drops the column from ORDER BY, and may then filter the whole ledger order.
		return value + " = ANY (ARRAY[" + b.bind(literal{texts[0], kind}) + "])"
	case len(texts) == 1:
		// Plain equality lets an index on (this, that) deliver rows in the order of that.
		return value + " = " + b.bind(literal{texts[0], kind})
	}
	return value + " = ANY (" + b.bind(arrayLiteral(texts, kind)) + ")"
}
