package apply

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

func lineage(entry catalog.Entry) string { return cmp.Or(entry.Lineage, entry.Name) }

// underFolderNames finds the indexes that either branch has renamed, by their lineage. It returns each
// new name by the database's, and the indexes as they are then named. One whose name is taken moves aside.
func underFolderNames(indexes map[string]index, wanted map[string]catalog.Entry) (renames map[string]string, renamed map[string]index) {
	renames, renamed = map[string]string{}, map[string]index{}
	names := slices.Sorted(maps.Keys(indexes))
	for name, entry := range wanted {
		if lineage(indexes[name].Entry) == lineage(entry) {
			continue
		}
		if i := slices.IndexFunc(names, func(old string) bool { return lineage(indexes[old].Entry) == lineage(entry) }); i >= 0 {
			renames[names[i]] = name
		}
	}
	given := func(name string) bool { return slices.Contains(slices.Collect(maps.Values(renames)), name) }
	for _, name := range names {
		if renames[name] == "" && given(name) {
			stem := name[:min(len(name), 48)] + "_removed"
			aside := stem
			for n := 2; slices.Contains(names, aside) || wanted[aside].Name != "" || given(aside); n++ {
				aside = fmt.Sprintf("%s_%d", stem, n)
			}
			renames[name] = aside
		}
		renamed[cmp.Or(renames[name], name)] = indexes[name]
	}
	return renames, renamed
}
