package catalog

import (
	"slices"
	"strings"

	contract "github.com/cindex-project/cindex/sqlgen/catalog"
)

// Planned returns the indexes that some compiled filters will be served as, ordered by name. They have no generation, so nothing can be read through them.
func Planned(compiled []contract.Compiled) (indexes []*Index) {
	for _, one := range compiled {
		e := one.Entry
		indexes = append(indexes, &Index{
			Name: e.Name, Shape: e.Shape, Objects: e.Objects, Columns: shown(slices.Concat(e.Shape.Columns, e.Columns)), Key: e.Shape.Order, Relations: e.Relations, View: e.View,
		})
		if e.View.Stored() {
			indexes[len(indexes)-1].Objects.Documents = e.Definition
		}
		for _, r := range e.Rollups {
			indexes = append(indexes, &Index{Name: r.Name, Objects: r.Objects, Columns: shown(r.Columns), RollupOf: e.Name})
		}
	}
	slices.SortFunc(indexes, func(a, b *Index) int { return strings.Compare(a.Name, b.Name) })
	return indexes
}

func shown(all []contract.Column) (columns []Column) {
	for _, c := range all {
		if !c.Hidden {
			columns = append(columns, Column{Name: c.Name, SQLName: c.Held(), Type: Type(c.Type), NotNull: c.NotNull})
		}
	}
	return columns
}
