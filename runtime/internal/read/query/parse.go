package query

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

// Parse reads the JSON form of a request. An empty body asks for the first
// page, and a key that is null counts as absent. Every error is a *Refusal.
func Parse(body []byte) (Request, error) {
	request := Request{Limit: DefaultLimit}
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if len(bytes.TrimSpace(body)) == 0 {
		return request, nil
	}
	value, err := decode(body)
	if err != nil {
		return Request{}, err
	}
	object, ok := value.(Object)
	if !ok {
		return Request{}, wrongShape("the body", "a JSON object", value)
	}
	for _, member := range object {
		if member.Value == nil {
			continue
		}
		if err := request.set(member.Key, member.Value); err != nil {
			return Request{}, err
		}
	}
	return request, nil
}

func (r *Request) set(key string, value any) (err error) {
	switch key {
	case "filter":
		r.Filter, err = parseFilter(value)
	case "sort":
		r.Sort, err = parseSort(value)
	case "limit":
		var limit int64
		limit, err = parseWhole(key, value)
		r.Limit, r.limited = int(min(limit, MaxLimit+1)), true
	case "after":
		r.After, err = parseAs[string](key, `the "next" of the page before`, value)
	case "fields":
		r.Fields, err = parseFields(value)
	case "count":
		r.Count, err = parseAs[bool](key, "true or false", value)
	case "live":
		r.Live, err = parseAs[bool](key, "true or false", value)
	case "min_offset":
		r.MinOffset = new(int64)
		*r.MinOffset, err = parseWhole(key, value)
	case "as_of":
		err = r.SetAsOf(value)
	case "group_by", "bucket", "values":
		r.Totals = cmp.Or(r.Totals, &Totals{})
		err = r.Totals.set(key, value)
	case "allow_stale":
		r.AllowStale, err = parseAs[bool](key, "true or false", value)
	case "include":
		r.Include, err = parseIncludes(value)
	default:
		err = refuse(InvalidRequest, "unknown key %s: a request takes filter, sort, limit, after, fields, count, live, min_offset, as_of, include, group_by, bucket, values and allow_stale", shown(key))
	}
	return err
}

// SetAsOf takes an offset or a time, as a JSON value.
func (r *Request) SetAsOf(value any) error {
	text, _ := value.(string)
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		r.AsOfTime = &at
		return nil
	}
	offset, err := parseWhole("as_of", value)
	if r.AsOf = &offset; err != nil {
		return wrongShape("as_of", `an offset, or a time with its zone such as "2026-11-30T23:59:59+01:00"`, value)
	}
	return nil
}

func wrongShape(what, wanted string, value any) error {
	return refuse(InvalidRequest, "%s must be %s, not %s", what, wanted, describe(value))
}

func parseAs[T bool | string | Object | []any](what, wanted string, value any) (T, error) {
	typed, ok := value.(T)
	if !ok {
		return typed, wrongShape(what, wanted, value)
	}
	return typed, nil
}

func parseWhole(key string, value any) (int64, error) {
	text, _ := numberText(value)
	whole, err := strconv.ParseInt(text, 10, 64)
	if err != nil || whole < 0 {
		return 0, wrongShape(key, "a whole number that is not negative and fits 64 bits", value)
	}
	return whole, nil
}

func parseFields(value any) ([]string, error) {
	fields, ok := stringsOf(value)
	if !ok || len(fields) == 0 {
		return nil, refuse(InvalidRequest, "fields must be an array of one or more names")
	}
	return fields, nil
}

func parseSort(value any) ([]Order, error) {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	var orders []Order
	for _, item := range items {
		more, err := parseSortItem(item)
		if err != nil {
			return nil, err
		}
		orders = append(orders, more...)
	}
	return orders, nil
}

func parseSortItem(item any) ([]Order, error) {
	if name, ok := item.(string); ok {
		field, descending := strings.CutPrefix(name, "-")
		return []Order{{field, descending}}, nil
	}
	object, err := parseAs[Object]("sort", `like {"amount": -1} or ["-amount"]`, item)
	if err != nil {
		return nil, err
	}
	if member, ok := namedOrder(object); ok {
		object = Object{member}
	}
	orders := make([]Order, len(object))
	for i, member := range object {
		descending, ok := direction(member.Value)
		if !ok {
			return nil, wrongShape("the sort order of "+shown(member.Key), `1, -1, "asc" or "desc"`, member.Value)
		}
		orders[i] = Order{member.Key, descending}
	}
	return orders, nil
}

// namedOrder rewrites {"field": name, "order": o} as name: o.
func namedOrder(object Object) (Member, bool) {
	named, found := Member{Value: "asc"}, false
	for _, member := range object {
		switch member.Key {
		case "field":
			named.Key, found = member.Value.(string)
		case "order":
			named.Value = member.Value
		default:
			return Member{}, false
		}
	}
	return named, found
}

func direction(value any) (descending, ok bool) {
	switch value {
	case json.Number("1"), "asc":
		return false, true
	case json.Number("-1"), "desc":
		return true, true
	}
	return false, false
}
