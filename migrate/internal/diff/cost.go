package diff

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// cost says what replacing old with entry makes the next refresh do. Old is zero for a new index.
func cost(old, entry catalog.Entry) string {
	switch {
	case entry.View != nil:
		return viewCost(old, entry)
	case old.Name == "":
		return "is added: the next refresh fills it from PQS, or goes on from any rows that were kept for it"
	case old.Definition != entry.Definition:
		return fmt.Sprintf("changed (%s): it is rebuilt from PQS, or goes on from any rows that were kept for this version, beside the old version, which serves until the new one has caught up; %s",
			strings.Join(differences(old, entry), ", "), prunedRows(old, entry))
	case entry.Retention == nil && old.Retention != nil:
		return "has no retention any more: if that has removed rows, it is rebuilt from PQS beside the old version" + newRollups(old, entry)
	case !reflect.DeepEqual(old.Retention, entry.Retention):
		return "has a new retention: the next refresh deletes the rows that are past it, or rebuilds it if it keeps more than before" + newRollups(old, entry)
	case old.OnError != entry.OnError:
		return fmt.Sprintf("goes on from its cursor with on_error = %q: no rows are rebuilt", entry.OnError)
	}
	return "is updated in place: no rows are rebuilt" + newRollups(old, entry)
}

// newRollups says what it takes to fill the rollups that old lacks.
func newRollups(old, entry catalog.Entry) string {
	var names []string
	for _, rollup := range entry.Rollups {
		if !slices.ContainsFunc(old.Rollups, func(was catalog.Rollup) bool { return was.ID == rollup.ID }) {
			names = append(names, rollup.Name)
		}
	}
	if names == nil {
		return ""
	}
	return "; the migration adds up its rows for " + strings.Join(names, ", ") + ", or starts a rebuild if retention has removed some that count"
}

func differences(old, entry catalog.Entry) []string {
	var found []string
	if old.Source != entry.Source || old.From != entry.From {
		found = append(found, "source")
	}
	if old.Where != entry.Where {
		found = append(found, "where")
	}
	if old.Each != entry.Each {
		found = append(found, "each")
	}
	if old.Witnesses != entry.Witnesses {
		found = append(found, "readers")
	}
	if !reflect.DeepEqual(old.StartOffset, entry.StartOffset) {
		found = append(found, "start_offset")
	}
	for _, column := range entry.Columns {
		switch was, existed := findColumn(old, column.Name); {
		case !existed:
			found = append(found, fmt.Sprintf("column %q added", column.Name))
		case was.Type != column.Type:
			found = append(found, fmt.Sprintf("column %q from %s to %s", column.Name, was.Type, column.Type))
		case was.Expression != column.Expression:
			found = append(found, fmt.Sprintf("column %q redefined", column.Name))
		}
	}
	for _, column := range old.Columns {
		if _, kept := findColumn(entry, column.Name); !kept {
			found = append(found, fmt.Sprintf("column %q removed", column.Name))
		}
	}
	if found == nil {
		return []string{"the order of its columns"}
	}
	return found
}

func findColumn(entry catalog.Entry, name string) (catalog.Column, bool) {
	i := slices.IndexFunc(entry.Columns, func(c catalog.Column) bool { return c.Name == name })
	if i < 0 {
		return catalog.Column{}, false
	}
	return entry.Columns[i], true
}

// prunedRows says what becomes of the rows that PQS can no longer deliver.
func prunedRows(old, entry catalog.Entry) string {
	redefined := slices.ContainsFunc(entry.Columns, func(column catalog.Column) bool {
		_, existed := findColumn(old, column.Name)
		return existed && !slices.ContainsFunc(old.Columns, func(was catalog.Column) bool {
			return was.Expression == column.Expression && was.Type == column.Type
		})
	})
	if redefined || !sameRecords(old, entry) {
		return "if PQS has pruned rows that the old one holds, the swap waits for `cindex resume`"
	}
	return "rows that PQS has pruned are carried over, with null in new columns"
}
