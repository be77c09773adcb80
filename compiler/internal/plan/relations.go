package plan

import (
	"slices"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

func (t *target) relate(r *resolver, relation grammar.Relation, targets map[string]*target) {
	path := []string{"relations", relation.Name}
	if slices.ContainsFunc(t.entry.Columns, func(c catalog.Column) bool { return c.Name == relation.Name }) {
		r.refuse(path, "A document holds both. Rename one of them.", "the relation %s has the name of a column", relation.Name)
	}
	to := find(r, append(path, "to"), targets, relation.To)
	if to == nil {
		return
	}
	entry := catalog.Relation{Name: relation.Name, To: relation.To}
	var keys []string
	for _, key := range relation.On {
		at := slices.Concat(path, []string{"on", key.Column})
		own, other := r.column(at, t.entry.Name, t.nameable, key.Column, keyTypes...), r.column(at, relation.To, to.nameable, key.Target)
		if own.Type != "" && other.Type != "" && own.Type != other.Type {
			r.refuse(at, "Select both with the same coercion.", "%q is %s, and %q of %s is %s", own.Name, own.Type, other.Name, relation.To, other.Type)
		}
		entry.On, keys = append(entry.On, catalog.Link(key)), append(keys, key.Target)
	}
	t.entry.Relations = append(t.entry.Relations, entry)
	if hasTable := to.entry != nil && (to.view == nil || to.entry.View.Stored()); hasTable && (!to.keyed || !slices.Contains(keys, "_contract_id")) {
		addIndex(to.entry, keys)
	}
}
