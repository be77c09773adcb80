package query

import (
	"errors"
	"slices"
)

// parseIncludes reads an array of relations' names, or an object of name to options.
func parseIncludes(value any) ([]Include, error) {
	members, isObject := value.(Object)
	names, isList := stringsOf(value)
	if !isObject && !isList {
		return nil, wrongShape("include", `an array of relations' names, or like {"transfers": {"limit": 5}}`, value)
	}
	for _, name := range names {
		members = append(members, Member{Key: name})
	}
	includes := make([]Include, len(members))
	for i, member := range members {
		var err error
		if includes[i], err = parseInclude(member); err != nil {
			return nil, within(member.Key, err)
		}
	}
	return includes, nil
}

var includeKeys = []string{"filter", "sort", "limit", "fields", "live"}

func parseInclude(member Member) (Include, error) {
	options, ok := member.Value.(Object)
	if !ok && member.Value != nil {
		return Include{}, wrongShape("its options", "an object such as {}", member.Value)
	}
	r := Request{Limit: DefaultLimit}
	for _, option := range options {
		if option.Value == nil {
			continue
		}
		if !slices.Contains(includeKeys, option.Key) {
			return Include{}, refuse(InvalidRequest, "unknown key %s: a relation takes filter, sort, limit, fields and live", shown(option.Key))
		}
		if err := r.set(option.Key, option.Value); err != nil {
			return Include{}, err
		}
	}
	return Include{Relation: member.Key, Filter: r.Filter, Sort: r.Sort, Limit: r.Limit, Fields: r.Fields, Live: r.Live}, nil
}

// within says which relation a refusal is about.
func within(relation string, err error) error {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refuse(refusal.Reason, "include %s: %s", shown(relation), refusal.Detail)
	}
	return err
}
