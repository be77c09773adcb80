package diff

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// MissingError names the installed indexes that no filter stands for, and that were not to be removed.
type MissingError struct{ Names []string }

func (e *MissingError) Error() string {
	return "the migrations install " + strings.Join(e.Names, ", ") + ", for which there is no filter"
}

// A matching decides which index of a folder each filter stands for.
type matching struct {
	*state
	filters map[string]catalog.Compiled
	remove  []string
	// was gives, by a filter's name, the present name of its index. A filter that it lacks is a new index.
	was map[string]string
}

// match returns the new name of each index that is renamed, by its old one, and the indexes to remove.
func match(s *state, filters []catalog.Compiled, remove []string) (renames map[string]string, removals []string, err error) {
	m := matching{state: s, filters: map[string]catalog.Compiled{}, remove: remove, was: map[string]string{}}
	for _, filter := range filters {
		name := filter.Entry.Name
		if m.filters[name] = filter; s.declared(name) && m.free(name) && sameRows(s.indexes[name].Index, filter.Entry) {
			m.was[name] = name
		}
	}
	m.byRenamedFrom()
	// An index whose name is gone is the likelier one to have been renamed.
	m.byRows(func(name string) bool { return !m.hasFilter(name) })
	m.byRows(m.hasFilter)
	m.dropDisplacing()
	m.byName()
	if err := m.checkNew(); err != nil {
		return nil, nil, err
	}
	removals, err = m.removals()
	return m.renames(), removals, err
}

func sameRecords(a, b catalog.Entry) bool {
	return a.From == b.From && a.Source == b.Source && a.Where == b.Where && a.Each == b.Each && a.Witnesses == b.Witnesses &&
		(a.View == nil || a.View.Meaning == b.View.Meaning)
}

// sameRows reports whether two entries would have one definition if they had one lineage.
func sameRows(a, b catalog.Entry) bool {
	return sameRecords(a, b) && reflect.DeepEqual(a.StartOffset, b.StartOffset) &&
		slices.Equal(a.Parameters, b.Parameters) && slices.EqualFunc(a.Columns, b.Columns, func(x, y catalog.Column) bool {
		return x.Name == y.Name && x.Type == y.Type && x.Expression == y.Expression
	})
}

func (m matching) hasFilter(name string) bool {
	_, found := m.filters[name]
	return found
}

// taker returns the name of the filter that stands for an index, or "".
func (m matching) taker(index string) string {
	for filter, was := range m.was {
		if was == index {
			return filter
		}
	}
	return ""
}

// free reports whether an index can still be given to a filter of another name.
func (m matching) free(index string) bool {
	return m.indexes[index] != nil && m.taker(index) == "" && !slices.Contains(m.remove, index)
}

func (m matching) unmatched() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.filters)), func(name string) bool { return m.was[name] != "" })
}

// byRenamedFrom passes over a line that has done its work: the name in it may belong to another index by now.
func (m matching) byRenamedFrom() {
	for _, name := range m.unmatched() {
		from, own := m.filters[name].RenamedFrom, m.indexes[name]
		if m.free(from) && (own == nil || !slices.Contains(own.formerNames, from)) && !m.leftOver(name) {
			m.was[name] = from
		}
	}
}

// leftOver reports whether a filter's renamed_from is that of an earlier rename, and the filter has since changed its name again.
func (m matching) leftOver(name string) bool {
	filter := m.filters[name]
	for other, x := range m.indexes {
		if !x.removed && !m.hasFilter(other) && slices.Contains(x.formerNames, filter.RenamedFrom) && sameRows(x.Index, filter.Entry) {
			return true
		}
	}
	return false
}

// byRows pairs a filter with an index that has the same rows, where neither has a second such partner.
func (m matching) byRows(among func(index string) bool) {
	candidates, suitors := map[string][]string{}, map[string]int{}
	for _, name := range m.unmatched() {
		for other, x := range m.indexes {
			if !x.removed && among(other) && m.free(other) && sameRows(x.Index, m.filters[name].Entry) {
				candidates[name] = append(candidates[name], other)
				suitors[other]++
			}
		}
	}
	for name, found := range candidates {
		if len(found) == 1 && suitors[found[0]] == 1 {
			m.was[name] = found[0]
		}
	}
}

// dropDisplacing gives up each rename that would leave the index of the new name with no filter. That filter was only edited.
func (m matching) dropDisplacing() {
	for name := range m.was {
		if m.declared(name) && m.free(name) {
			delete(m.was, name)
			m.dropDisplacing()
			return
		}
	}
}

func (m matching) byName() {
	for _, name := range m.unmatched() {
		if m.indexes[name] != nil && m.taker(name) == "" {
			m.was[name] = name
		}
	}
}

// checkNew refuses to start an index afresh when its filter asks for the rows of another.
func (m matching) checkNew() error {
	for _, name := range m.unmatched() {
		from, own := m.filters[name].RenamedFrom, m.indexes[name]
		if m.indexes[from] == nil || own != nil && slices.Contains(own.formerNames, from) {
			continue
		}
		if taker := m.taker(from); taker != "" {
			return fmt.Errorf("filter %s has renamed_from = %q, but that index stays with filter %s: remove the line if %[1]s is a new index, or else compile the rename by itself", name, from, taker)
		}
		return fmt.Errorf("filter %s has renamed_from = %q, so that index cannot be removed: leave out the line or --remove", name, from)
	}
	return nil
}

func (m matching) removals() (removals []string, err error) {
	for _, name := range m.remove {
		if m.indexes[name] == nil {
			return nil, fmt.Errorf("cannot remove %.100q: the migrations install no index of that name", name)
		} else if m.taker(name) != "" {
			return nil, fmt.Errorf("cannot remove %s while it has a filter: delete that, or the subscription that it is made for", name)
		}
	}
	var missing []string
	for _, name := range slices.Sorted(maps.Keys(m.indexes)) {
		if m.declared(name) && m.free(name) {
			missing = append(missing, name)
		} else if m.declared(name) && m.taker(name) == "" {
			removals = append(removals, name)
		}
	}
	if missing != nil {
		return nil, &MissingError{missing}
	}
	return removals, nil
}

// renames also moves a removed index out of the way of one that takes its name, since a database may still hold its rows.
func (m matching) renames() map[string]string {
	renames := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(m.was)) {
		if m.was[name] == name {
			continue
		}
		if renames[m.was[name]] = name; m.indexes[name] != nil && m.taker(name) == "" {
			renames[name] = unused(name[:min(len(name), 48)]+"_removed", "_", func(aside string) bool {
				return m.indexes[aside] != nil || m.hasFilter(aside) || slices.Contains(slices.Collect(maps.Values(renames)), aside)
			})
		}
	}
	return renames
}

// unused returns a word, followed by a separator and the lowest number that it needs in order not to be taken.
func unused(word, separator string, taken func(string) bool) string {
	found := word
	for n := 2; taken(found); n++ {
		found = fmt.Sprint(word, separator, n)
	}
	return found
}
