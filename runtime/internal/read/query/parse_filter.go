package query

import (
	"cmp"
	"slices"
	"strings"
)

// ParseFilter reads the JSON form of a filter.
func ParseFilter(text []byte) (Condition, error) {
	value, err := decode(text)
	if err != nil {
		return nil, err
	}
	return parseFilter(value)
}

func parseFilter(value any) (Condition, error) {
	object, err := parseAs[Object]("a filter", "an object", value)
	all := All{}
	for i := 0; err == nil && i < len(object); i++ {
		var more []Condition
		more, err = parseMember(object[i])
		all = append(all, more...)
	}
	return simplest(all), err
}

func simplest(all All) Condition {
	if len(all) == 1 {
		return all[0]
	}
	return all
}

func parseMember(member Member) ([]Condition, error) {
	switch {
	case member.Key == "$and" || member.Key == "$or":
		group, err := parseGroup(member.Key, member.Value)
		return []Condition{group}, err
	case member.Key == "$not":
		negated, err := parseFilter(member.Value)
		return []Condition{Not{negated}}, err
	case slices.Contains(operators, Operator(member.Key)):
		return parseTests("", Object{member})
	}
	return parseTests(member.Key, member.Value)
}

func parseGroup(key string, value any) (Condition, error) {
	items, _ := value.([]any)
	if len(items) == 0 {
		return nil, refuse(InvalidRequest, "%s must be an array of one or more filters", key)
	}
	conditions := make([]Condition, len(items))
	for i, item := range items {
		var err error
		if conditions[i], err = parseFilter(item); err != nil {
			return nil, err
		}
	}
	if key == "$or" {
		return Any(conditions), nil
	}
	return All(conditions), nil
}

// parseTests reads an object with a $ key as operators, and anything else as a value to equal.
func parseTests(field string, value any) (tests []Condition, err error) {
	object, _ := value.(Object)
	if !slices.ContainsFunc(object, func(m Member) bool { return strings.HasPrefix(m.Key, "$") }) {
		return []Condition{Test{field, Equal, value}}, checkSpelling(field, object)
	}
	if i := slices.IndexFunc(object, func(m Member) bool { return m.Key == "$path" }); i >= 0 {
		steps, ok := stringsOf(object[i].Value)
		if !ok || len(object) == 1 {
			return nil, refuse(InvalidOperand, `$path is an array of keys, beside the tests of the value that they lead to`)
		}
		field, object = Path(field, steps), slices.Delete(slices.Clone(object), i, i+1)
	}
	tests = make([]Condition, len(object))
	for i := 0; err == nil && i < len(object); i++ {
		tests[i], err = parseTest(field, object[i])
	}
	return tests, err
}

var stepEscaper = strings.NewReplacer(`\`, `\\`, `.`, `\.`)

// Path returns the field that some keys lead to from another, which is empty for an item.
func Path(field string, steps []string) string {
	for i, step := range steps {
		if field != "" || i > 0 {
			field += "."
		}
		field += stepEscaper.Replace(step)
	}
	return field
}

func parseTest(field string, member Member) (Condition, error) {
	switch _, isObject := member.Value.(Object); {
	case member.Key == "$not":
		negated, err := parseTests(field, member.Value)
		return Not{simplest(negated)}, err
	case member.Key == "$any" && isObject:
		where, err := parseFilter(member.Value)
		return Some{field, where}, cmp.Or(err, checkSpelling(field, member.Value.(Object)))
	case member.Key == "$any":
		return Some{field, Test{"", Equal, member.Value}}, nil
	}
	return Test{field, Operator(member.Key), member.Value}, nil
}

// checkSpelling refuses an object that is far more likely to be GraphQL's tests than a value, since it would silently match nothing.
func checkSpelling(field string, object Object) error {
	isTest := func(m Member) bool {
		return slices.Contains(operators, Operator("$"+m.Key)) || m.Key == "has" || m.Key == "hasAny"
	}
	if !slices.ContainsFunc(object, isTest) || slices.ContainsFunc(object, func(m Member) bool { return !isTest(m) && m.Key != "path" }) {
		return nil
	}
	return refuse(UnknownOperator, `the tests of %s lack their $: write them like {"$gt": "1"}. To look for this very object, put it under "$eq"`, shown(field))
}
