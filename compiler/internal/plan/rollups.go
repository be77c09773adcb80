package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/cindex-project/cindex/compiler/internal/shape"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// inputTypes are the types that each function takes. count, first and last take any.
var inputTypes = map[string][]string{
	"sum": {typeNumeric, typeBigint}, "avg": {typeNumeric, typeBigint},
	"min": {typeNumeric, typeBigint, typeTime, typeInteger}, "max": {typeNumeric, typeBigint, typeTime, typeInteger},
}

func (x *Index) planRollups() grammar.Diagnostics {
	r := &resolver{filter: x.Filter}
	for _, declared := range x.Filter.Rollups {
		rollup := x.rollup(r, declared)
		rollup.Columns = viewColumns(rollup, r)
		identify(&rollup, x.Entry.Definition)
		x.Rollups = append(x.Rollups, rollup)
	}
	return r.problems
}

func (x *Index) rollup(r *resolver, declared grammar.Rollup) shape.Rollup {
	at := func(keys ...string) []string { return append([]string{"rollups", declared.Name}, keys...) }
	find := func(path []string, name string, types ...string) catalog.Column {
		return r.column(path, x.Entry.Name, x.nameable(), name, types...)
	}
	u := shape.Rollup{Of: x.Shape, Rollup: catalog.Rollup{Name: declared.Name, Index: x.Entry.Name, GroupBy: declared.GroupBy, VisibleTo: declared.VisibleTo}}
	for _, name := range declared.GroupBy {
		u.Groups = append(u.Groups, find(at("group_by"), name))
	}
	if bucket := declared.Bucket; bucket != nil {
		u.Bucket = &catalog.Bucket{
			Column: bucket.Column, Seconds: int64(bucket.Every / time.Second),
			Days: bucket.Days, Months: bucket.Months, Weeks: bucket.Weeks, TimeZone: bucket.TimeZone,
		}
		u.Groups = append(u.Groups, find(at("bucket", "column"), bucket.Column, typeTime))
	}
	for _, value := range declared.Values {
		var input catalog.Column
		if value.Column != "" {
			input = find(at("values", value.Name), value.Column, inputTypes[value.Function]...)
		}
		u.Values, u.Inputs = append(u.Values, catalog.Value(value)), append(u.Inputs, input)
	}
	if u.VisibleTo != "" {
		u.Viewer = find(at("visible_to"), u.VisibleTo, typeText)
		if !slices.Contains(u.GroupBy, u.VisibleTo) {
			r.refuse(at("visible_to"), "Add it to group_by, so that each party has totals of its own.", "visible_to names %q, which is not a group", u.VisibleTo)
		}
	}
	return u
}

func viewColumns(u shape.Rollup, r *resolver) (columns []catalog.Column) {
	add := func(name, columnType string) {
		column := catalog.Column{Name: name, Type: columnType}
		if held := sqlName(name); held != name {
			column.SQLName = held
		}
		if slices.ContainsFunc(columns, func(other catalog.Column) bool { return other.Held() == column.Held() }) {
			r.refuse([]string{"rollups", u.Name}, "Rename one of them.", "the rollup %s would have two columns named %q", u.Name, column.Held())
		}
		columns = append(columns, column)
	}
	for _, group := range u.Groups {
		add(group.Name, group.Type)
	}
	for i, value := range u.Values {
		add(value.Name, cmp.Or(map[string]string{"count": typeBigint, "sum": typeNumeric, "avg": typeNumeric}[value.Function], u.Inputs[i].Type))
	}
	return columns
}

// identify sets Meaning and ID. As for an index, what is hashed must never change.
func identify(u *shape.Rollup, definition string) {
	meaning := func(column catalog.Column) string {
		if column.Expression == "" {
			return column.Name
		}
		return column.Type + " " + column.Expression
	}
	totals := []string{meaning(u.Viewer), "0"}
	if b := u.Bucket; b != nil && b.TimeZone != "" {
		totals[1] = fmt.Sprintf("%d days %d months %t %s", b.Days, b.Months, b.Weeks, b.TimeZone)
	} else if b != nil {
		totals[1] = fmt.Sprint(b.Seconds)
	}
	for _, group := range u.Groups {
		totals = append(totals, "group", meaning(group))
	}
	for i, value := range u.Values {
		totals = append(totals, value.Function, meaning(u.Inputs[i]))
	}
	u.Meaning = storageName("shape", totals)
	parts := []string{u.Name, definition, u.Meaning}
	for _, column := range u.Columns {
		parts = append(parts, column.Name)
	}
	u.ID = storageName(u.Name, parts)
}
