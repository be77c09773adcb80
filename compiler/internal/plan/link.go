package plan

import (
	"slices"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// A target is an index, a rollup or a view, as another filter sees it.
type target struct {
	filter *grammar.Filter
	// entry is nil for a rollup, and view for all but a view.
	entry *catalog.Entry
	view  *View
	// readable are the columns that a view can read, and nameable those that a relation can use.
	readable, nameable []catalog.Column
	// totals names the values of a rollup.
	totals []string
	// Every caller reads a public one, and no party an unreadable one. Retention takes rows from one that expires.
	public, unreadable, expires bool
	// keyed is set when the table's own key finds a contract.
	keyed bool
}

func (x *Index) target() *target {
	shown := slices.DeleteFunc(slices.Clone(x.Shape.Traits.Columns), func(c catalog.Column) bool { return c.Hidden })
	return &target{
		filter: x.Filter, entry: &x.Entry, readable: slices.Concat(x.Entry.Columns, shown), nameable: x.nameable(),
		public: x.Filter.From == grammar.FromScan, unreadable: x.Filter.Source == grammar.SourceTransactions,
		expires: x.Entry.Retention != nil && !x.Shape.Traits.HidesEnded, keyed: slices.Contains(x.Shape.Traits.Key, "_contract_id"),
	}
}

// Link checks what spans filters: that rollups have names of their own, what views read, and where
// relations lead. The target of each relation gains the database index that serves it.
func Link(indexes []*Index, views []*View) (problems grammar.Diagnostics) {
	targets := map[string]*target{}
	var owners []*target
	for _, x := range indexes {
		owners = append(owners, x.target())
	}
	for _, v := range views {
		owners = append(owners, &target{filter: v.Filter, entry: &v.Entry, view: v, unreadable: v.Entry.View.VisibleTo == ""})
	}
	for _, owner := range owners {
		targets[owner.entry.Name] = owner
	}
	for _, x := range indexes {
		problems = append(problems, x.addRollups(targets)...)
	}
	for i := 0; i < len(views) && problems == nil; i++ {
		problems = views[i].link(targets, nil)
	}
	if problems != nil && len(views) > 0 {
		return problems
	}
	for _, owner := range owners {
		r := &resolver{filter: owner.filter}
		for _, relation := range owner.filter.Relations {
			owner.relate(r, relation, targets)
		}
		problems = append(problems, r.problems...)
	}
	return problems
}

func (x *Index) addRollups(targets map[string]*target) (problems grammar.Diagnostics) {
	for _, rollup := range x.Rollups {
		if other, taken := targets[rollup.Name]; taken {
			problems = append(problems, x.Filter.ErrorAtPath([]string{"rollups", rollup.Name}, "the name %s is taken in %s", rollup.Name, other.filter.Path).
				Suggest("Indexes and rollups are all views in schema cindex. Rename one of them."))
		}
		added := &target{filter: x.Filter, readable: rollup.Columns, nameable: rollup.Columns, public: x.Filter.From == grammar.FromScan, unreadable: rollup.VisibleTo == ""}
		for _, value := range rollup.Values {
			added.totals = append(added.totals, value.Name)
		}
		targets[rollup.Name] = added
	}
	return problems
}
