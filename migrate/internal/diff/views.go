package diff

import (
	"slices"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// tiedByViews names the views, and the filters that they read, before a change or after it.
// A view fits only the versions that were compiled with it, so these change in one migration.
func tiedByViews(s *state, filters []catalog.Compiled) map[string]bool {
	var entries []catalog.Entry
	for _, filter := range filters {
		if entries = append(entries, filter.Entry); s.declared(filter.Entry.Name) {
			entries = append(entries, s.indexes[filter.Entry.Name].Index)
		}
	}
	read, tied := map[string]bool{}, map[string]bool{}
	for _, entry := range entries {
		if entry.View != nil {
			read[entry.Name] = true
			for _, input := range entry.View.Needs() {
				read[input.Name] = true
			}
		}
	}
	for _, entry := range entries {
		tied[entry.Name] = tied[entry.Name] || read[entry.Name] || slices.ContainsFunc(entry.Rollups, func(r catalog.Rollup) bool { return read[r.Name] })
	}
	return tied
}

func viewCost(old, entry catalog.Entry) string {
	switch {
	case old.Definition == entry.Definition:
		return "is updated in place: no rows are rebuilt"
	case old.Name == "" && entry.View.Stored():
		return "is added: the next refresh fills it from its inputs"
	case old.Name == "":
		return "is added: it is computed on request"
	case entry.View.Stored():
		return "changed: it is filled again from its inputs, beside the old version, which serves until that is done"
	}
	return "changed: it takes over as soon as its inputs have"
}
