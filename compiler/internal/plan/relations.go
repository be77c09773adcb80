package plan

import (
	"maps"
	"slices"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// A target is an index or a rollup that a relation can lead to.
type target struct {
	owner    *Index
	columns  []catalog.Column
	isRollup bool
}

// Link checks what spans filters: that rollups have names of their own, and where
// relations lead. The target of each gains the database index that serves it.
func Link(indexes []*Index) (problems grammar.Diagnostics) {
	targets := map[string]target{}
	for _, x := range indexes {
		targets[x.Entry.Name] = target{owner: x, columns: x.nameable()}
	}
	for _, x := range indexes {
		for _, rollup := range x.Rollups {
			if other, taken := targets[rollup.Name]; taken {
				problems = append(problems, x.Filter.ErrorAtPath([]string{"rollups", rollup.Name}, "the name %s is taken in %s", rollup.Name, other.owner.Filter.Path).
					Suggest("Indexes and rollups are all views in schema cindex. Rename one of them."))
			}
			targets[rollup.Name] = target{owner: x, columns: rollup.Columns, isRollup: true}
		}
	}
	for _, x := range indexes {
		r := &resolver{filter: x.Filter}
		for _, relation := range x.Filter.Relations {
			x.relate(r, relation, targets)
		}
		problems = append(problems, r.problems...)
	}
	return problems
}

func (x *Index) relate(r *resolver, relation grammar.Relation, targets map[string]target) {
	path := []string{"relations", relation.Name}
	if _, taken := x.Column(relation.Name); taken {
		r.refuse(path, "A document holds both. Rename one of them.", "the relation %s has the name of a column", relation.Name)
	}
	to, ok := targets[relation.To]
	if !ok {
		r.refuse(append(path, "to"), "Compile the folder that holds both filters. "+grammar.ChooseFrom(relation.To, slices.Sorted(maps.Keys(targets))),
			"no index or rollup is named %s", relation.To)
		return
	}
	entry := catalog.Relation{Name: relation.Name, To: relation.To}
	var keys []string
	for _, key := range relation.On {
		at := slices.Concat(path, []string{"on", key.Column})
		own, other := r.column(at, x.Entry.Name, x.nameable(), key.Column, scalarTypes...), r.column(at, relation.To, to.columns, key.Target)
		if own.Type != "" && other.Type != "" && own.Type != other.Type {
			r.refuse(at, "Select both with the same coercion.", "%q is %s, and %q of %s is %s", own.Name, own.Type, other.Name, relation.To, other.Type)
		}
		entry.On, keys = append(entry.On, catalog.Link(key)), append(keys, key.Target)
	}
	x.Entry.Relations = append(x.Entry.Relations, entry)
	if keyed := slices.Contains(keys, "_contract_id") && slices.Contains(to.owner.Shape.Traits.Key, "_contract_id"); !to.isRollup && !keyed {
		to.owner.addIndex(keys...)
	}
}
