package graphql

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// size returns how many rows a field can give, and whether an argument says so.
func (s *selection) size() (int, bool) {
	for _, name := range []string{"first", "limit"} {
		if value, ok := s.args[name]; ok {
			size, _ := strconv.Atoi(fmt.Sprint(value)) // The planner has checked it.
			return size, true
		}
	}
	return 1, false
}

func (s *selection) offset(name string) (*int64, error) {
	if s.args[name] == nil {
		return nil, nil
	}
	offset, err := strconv.ParseInt(fmt.Sprint(s.args[name]), 10, 64)
	if err != nil || offset < 0 {
		return nil, refuse(query.InvalidRequest, "%s must be a whole number that is not negative and fits 64 bits", name)
	}
	return &offset, nil
}

func (s *selection) allowsStale() bool { return s.args["allowStale"] == true }

// request reads the arguments that indexes and ledger-wide fields share.
func (s *selection) request() (request query.Request, err error) {
	request.Limit, _ = s.size()
	request.Live, _ = s.args["live"].(bool)
	request.AllowStale = s.allowsStale()
	if request.AsOf, err = s.offset("asOf"); err == nil {
		request.MinOffset, err = s.offset("minOffset")
	}
	if at := s.args["asOfTime"]; err == nil && at != nil {
		if request.SetAsOf(at) != nil || request.AsOf != nil {
			err = refuse(query.InvalidRequest, `give either asOf, or asOfTime as an RFC 3339 time such as "2026-11-30T23:59:59+01:00"`)
		}
	}
	return request, err
}

// under returns the fields selected below each child of that name.
func (s *selection) under(name string) (fields []*selection) {
	for _, child := range s.children {
		if child.name == name {
			fields = append(fields, child.children...)
		}
	}
	return fields
}

func (s *selection) selects(name string) bool {
	return slices.ContainsFunc(s.children, func(child *selection) bool { return child.name == name })
}

// list reads a list argument, for which GraphQL lets one item stand. The validator wraps such an item in a slice of its own type.
func list(value any) (items []any) {
	if value == nil {
		return nil
	}
	slice := reflect.ValueOf(value)
	if slice.Kind() != reflect.Slice {
		return []any{value}
	}
	for i := range slice.Len() {
		items = append(items, slice.Index(i).Interface())
	}
	return items
}

// members gives an input object in a fixed order, so that the same request is the same SQL.
func members(value any) (object query.Object) {
	fields, _ := value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		object = append(object, query.Member{Key: key, Value: fields[key]})
	}
	return object
}

// given leaves out the members that are null, which is how generated clients send what is not set.
func given(value any) query.Object {
	return slices.DeleteFunc(members(value), func(m query.Member) bool { return m.Value == nil || m.Key == "__typename" })
}

func (t *table) filter(value any) query.Condition {
	all := query.All{}
	for _, member := range given(value) {
		l, related := t.Links[member.Key]
		switch column := t.columns[member.Key]; {
		case related:
			for _, match := range given(member.Value) {
				all = append(all, query.Some{Field: l.relation, Where: query.All(l.Target.filters(match.Value))})
			}
		case column == "_and":
			all = append(all, t.filters(member.Value)...)
		case column == "_or":
			all = append(all, query.Any(t.filters(member.Value)))
		case column == "_not":
			all = append(all, query.Not{Of: query.Any(t.filters(member.Value))})
		default:
			all = append(all, tests(column, member.Value)...)
		}
	}
	if len(all) == 1 {
		return all[0]
	}
	return all
}

func (t *table) filters(value any) (conditions []query.Condition) {
	for _, item := range list(value) {
		conditions = append(conditions, t.filter(item))
	}
	return conditions
}

// tests takes null for a value only where it is the operand of a lone eq or ne.
func tests(field string, comparison any) (conditions []query.Condition) {
	operands, _ := comparison.(map[string]any)
	var steps []string
	for _, step := range list(operands["path"]) {
		steps = append(steps, fmt.Sprint(step))
	}
	field = query.Path(field, steps)
	set := slices.DeleteFunc(members(comparison), func(m query.Member) bool { return m.Key == "path" || m.Key == "__typename" })
	if len(set) != 1 || set[0].Key != "eq" && set[0].Key != "ne" {
		set = slices.DeleteFunc(set, func(m query.Member) bool { return m.Value == nil })
	}
	for _, member := range set {
		conditions = append(conditions, test(field, member))
	}
	return conditions
}

func test(field string, member query.Member) query.Condition {
	switch member.Key {
	case "has":
		return query.Test{Field: field, Operator: query.Equal, Operand: member.Value}
	case "in", "hasAny":
		return query.Test{Field: field, Operator: query.In, Operand: operand(list(member.Value))}
	case "nin":
		return query.Test{Field: field, Operator: query.NotIn, Operand: operand(list(member.Value))}
	case "any":
		var all query.All
		for _, comparison := range list(member.Value) {
			all = append(all, tests("", comparison)...)
		}
		return query.Some{Field: field, Where: all}
	}
	return query.Test{Field: field, Operator: query.Operator("$" + member.Key), Operand: operand(member.Value)}
}

func operand(value any) any {
	switch value := value.(type) {
	case map[string]any:
		object := members(value)
		for i := range object {
			object[i].Value = operand(object[i].Value)
		}
		return object
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = operand(item)
		}
		return items
	}
	return value
}

func (t *table) order(value any) (orders []query.Order, err error) {
	for _, item := range list(value) {
		named := given(item)
		if len(named) != 1 {
			return nil, refuse(query.InvalidRequest, "each item of orderBy names one column, as in [{a: DESC}, {b: ASC}]")
		}
		orders = append(orders, query.Order{Field: t.columns[named[0].Key], Descending: descending(named[0].Value)})
	}
	return orders, nil
}

// descending ignores case, as the validator does in a variable.
func descending(direction any) bool { return strings.EqualFold(fmt.Sprint(direction), "DESC") }
