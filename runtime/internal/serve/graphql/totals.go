package graphql

import (
	"cmp"
	"context"
	"slices"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// functions has the function of totals behind each field of a group that has columns below it.
var functions = map[string]string{
	"countOf": "count", "countDistinct": "count_distinct", "sum": "sum", "avg": "avg", "min": "min", "max": "max", "first": "first", "last": "last",
}

// grouper gathers the totals that a field selects or sorts by.
type grouper struct {
	table  *table
	totals query.Totals
}

// name returns the key under which the reader gives one total, and asks for that. The column is empty for count.
func (g *grouper) name(total, column string) (string, error) {
	column = g.table.columns[column]
	if total == "group" {
		if !slices.Contains(g.totals.GroupBy, column) && (g.totals.Bucket == nil || g.totals.Bucket.Column != column) {
			return "", refuse(query.InvalidRequest, "group has only the columns of groupBy and bucket, and %.100q is not among them", column)
		}
		return column, nil
	}
	// No column of the user's starts with an underscore.
	value := grammar.RollupValue{Name: "_" + total + "(" + column + ")", Function: cmp.Or(functions[total], total), Column: column}
	if !slices.Contains(g.totals.Values, value) {
		g.totals.Values = append(g.totals.Values, value)
	}
	return value.Name, nil
}

func (g *grouper) group(field *selection) error {
	for _, member := range given(field.args["groupBy"]) {
		if member.Value == true {
			g.totals.GroupBy = append(g.totals.GroupBy, g.table.columns[member.Key])
		}
	}
	switch buckets := given(field.args["bucket"]); len(buckets) {
	case 0:
		return nil
	case 1:
		span, _ := buckets[0].Value.(map[string]any)
		every, _ := span["every"].(string)
		zone, _ := span["timezone"].(string)
		return g.totals.SetBucket(g.table.columns[buckets[0].Key], every, zone)
	}
	return refuse(query.InvalidRequest, "bucket names one column")
}

func (g *grouper) order(value any) (orders []query.Order, err error) {
	for _, item := range list(value) {
		total := given(item)
		column := query.Object{{}}
		if len(total) == 1 {
			if column[0].Value = total[0].Value; total[0].Key != "count" {
				column = given(total[0].Value)
			}
		}
		if len(total) != 1 || len(column) != 1 {
			return nil, refuse(query.InvalidRequest, "each item of orderBy names one total, as in [{sum: {amount: DESC}}, {count: ASC}]")
		}
		name, err := g.name(total[0].Key, column[0].Key)
		if err != nil {
			return nil, err
		}
		orders = append(orders, query.Order{Field: name, Descending: descending(column[0].Value)})
	}
	return orders, nil
}

// keys returns the reader's key for count, and for each selected column of the other totals.
func (g *grouper) keys(selected []*selection) (keys map[*selection]string, err error) {
	keys = map[*selection]string{}
	for _, total := range selected {
		if total.name == "count" {
			keys[total], _ = g.name("count", "") // Only a group can fail.
		}
		for _, column := range total.children {
			if column.name != "__typename" && err == nil {
				keys[column], err = g.name(total.name, column.name)
			}
		}
	}
	return keys, err
}

func (e *execution) totals(ctx context.Context, t *table, field *selection) (object, error) {
	g := &grouper{table: t}
	request, err := field.request()
	if err = cmp.Or(err, g.group(field)); err != nil {
		return nil, err
	}
	keys, err := g.keys(field.under("nodes"))
	if err != nil {
		return nil, err
	}
	if request.Sort, err = g.order(field.args["orderBy"]); err != nil {
		return nil, err
	}
	if g.totals.Values == nil {
		_, _ = g.name("count", "") // There must be something to compute.
	}
	request.After, _ = field.args["after"].(string)
	request.Filter, request.Count, request.Totals = t.filter(field.args["filter"]), field.selects("totalCount"), &g.totals
	page, documents, err := e.read(ctx, t.Name, request)
	if err != nil {
		return nil, err
	}
	return pageOf(page, objects(documents, func(d *document) object {
		var answer object
		answer = func(field *selection) any {
			if key, ok := keys[field]; ok {
				return (*d)[key]
			}
			return answer
		}
		return answer
	})), nil
}
