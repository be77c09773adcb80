package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// link finds a view's inputs, and finishes its plan after theirs. through names the views that are waiting for it.
func (v *View) link(targets map[string]*target, through []string) (problems grammar.Diagnostics) {
	view, r, own := v.Entry.View, &resolver{filter: v.Filter}, targets[v.Entry.Name]
	if view.Depth > 0 {
		return nil
	}
	through, view.Depth, v.linking = append(through, v.Entry.Name), 1, true
	own.public = view.VisibleTo == "" && view.Tables == nil
	perTypes := make([]string, len(view.Per))
	for i, input := range view.Needs() {
		path := []string{"inputs", input.Name}
		if i >= len(view.Inputs) {
			path = []string{"requires"}
		}
		to := find(r, path, targets, input.Name)
		switch {
		case to == nil:
			continue
		case to.view != nil && to.view.linking:
			cycle := append(slices.Clone(through[slices.Index(through, input.Name):]), input.Name)
			r.refuse(path, "A view cannot depend on its own result. Remove one of these inputs.", "the views form a cycle: %s", strings.Join(cycle, " reads "))
			continue
		case to.view != nil:
			problems = append(problems, to.view.link(targets, through)...)
			view.Depth = max(view.Depth, to.view.Entry.View.Depth+1)
		}
		if i < len(view.Inputs) {
			own.public = own.public && to.public
			v.checkInput(r, path, input, to)
			v.typePer(r, path, input, to, perTypes)
		}
	}
	v.linking = false
	v.finish(r, perTypes)
	own.readable, own.nameable = v.Entry.Columns, v.Entry.Columns
	return append(problems, r.problems...)
}

func find(r *resolver, path []string, targets map[string]*target, name string) *target {
	if targets[name] == nil {
		r.refuse(path, "Compile the folder that holds both filters. "+grammar.ChooseFrom(name, slices.Sorted(maps.Keys(targets))),
			"no index, rollup or view is named %s", name)
	}
	return targets[name]
}

func (v *View) checkInput(r *resolver, path []string, input catalog.Input, to *target) {
	view := v.Entry.View
	switch {
	case to.expires && !v.Filter.View.FollowsRetention:
		r.refuse(path, `Read a rollup of it, which keeps its totals. If the view should lose those rows too, add: retention = "follow"`,
			"retention removes rows of %s, and the view would no longer count them", input.Name)
	case view.Stored() && to.view != nil && !to.view.Entry.View.Stored():
		r.refuse(path, "Give it `per` too, or copy its query into this one.", "a stored view cannot read %s, which is computed on request", input.Name)
	case view.VisibleTo != "" && view.Stored() && to.unreadable && !to.public:
		r.refuse(path, "Give it a visible_to of its own, or read another input.", "no party may read %s, so it would always be empty here", input.Name)
	}
}

// groupTypes gives the type of a column of `per` for each input type that is not that itself. A list gives its elements.
var groupTypes = map[string]string{typeJSON: typeText, "text[]": typeText, typeInteger: typeBigint}

func (v *View) typePer(r *resolver, path []string, input catalog.Input, to *target, types []string) {
	for i, name := range input.Per {
		column := r.column(path, input.Name, to.readable, name)
		switch given := cmp.Or(groupTypes[column.Type], column.Type); {
		case given == "":
		case slices.Contains(to.totals, name):
			r.refuse(path, "Name one of the columns that it is grouped by.", "%q is a total of the rollup %s", name, input.Name)
		case types[i] == "":
			types[i] = given
		case types[i] != given:
			r.refuse(path, "Give both the same type.", "%q of %s is %s, and another input has %s for %q", name, input.Name, given, types[i], v.Entry.View.Per[i])
		}
	}
}
