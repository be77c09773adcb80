package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cindex-project/cindex/migrate/internal/folder"
	"github.com/cindex-project/cindex/migrate/internal/script"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// state is what a folder's migrations leave in a database.
type state struct {
	last folder.File
	// indexes has every index that was ever installed, by the name that it has now.
	indexes map[string]*index
	// definitions has every one that was ever installed, by its id. A database keeps them until `cindex drop`.
	definitions map[string]*definition
}

type index struct {
	// definition is the latest that was installed.
	*definition
	removed bool
	// formerNames are those that it had, or that its filter said it had.
	formerNames []string
}

// declared reports whether an index has the name, and is not removed.
func (s *state) declared(name string) bool { return s.indexes[name] != nil && !s.indexes[name].removed }

type definition struct {
	script.Step
	// base is the digest of the base that its objects were made for.
	base string
	// rollups has every rollup that it ever declared, by id.
	rollups map[string]catalog.Rollup
}

func stateOf(files []folder.File) *state {
	s := &state{indexes: map[string]*index{}, definitions: map[string]*definition{}}
	for _, file := range files {
		s.apply(file)
	}
	return s
}

func (s *state) apply(file folder.File) {
	s.last = file
	for _, name := range file.Plan.Remove {
		s.indexes[name].removed = true
	}
	s.rename(file.Plan.Rename)
	for _, step := range slices.Concat(file.Plan.Upgrade, file.Plan.Install) {
		d := s.definitions[step.Index.Definition]
		if d == nil {
			d = &definition{rollups: map[string]catalog.Rollup{}}
			s.definitions[step.Index.Definition] = d
		}
		d.Step, d.base = script.Step{Index: step.Index, SQL: step.SQL}, file.Plan.Routines
		for _, rollup := range step.Index.Rollups {
			d.rollups[rollup.ID] = rollup
		}
	}
	for _, step := range file.Plan.Install {
		x := cmp.Or(s.indexes[step.Index.Name], &index{})
		x.definition, x.removed = s.definitions[step.Index.Definition], false
		if step.RenamedFrom != "" {
			x.formerNames = append(x.formerNames, step.RenamedFrom)
		}
		s.indexes[step.Index.Name] = x
	}
}

// rename changes the names in every entry as the catalog does, so that an upgrade does not bring the old ones back.
func (s *state) rename(names map[string]string) {
	renamed := func(name string) string { return cmp.Or(names[name], name) }
	indexes := map[string]*index{}
	for name, x := range s.indexes {
		if indexes[renamed(name)] = x; renamed(name) != name {
			x.formerNames = append(x.formerNames, name)
		}
	}
	s.indexes = indexes
	for _, d := range s.definitions {
		entry := &d.Index
		*entry = inLineage(*entry, renamed(entry.Name), lineage(*entry))
		entry.Rollups, entry.Relations = slices.Clone(entry.Rollups), slices.Clone(entry.Relations)
		for i := range entry.Rollups {
			entry.Rollups[i].Index = entry.Name
		}
		for i, relation := range entry.Relations {
			entry.Relations[i].To = renamed(relation.To)
		}
	}
}

// lineageFor returns the lineage of the index that has a name, or one of its own for a new index.
func (s *state) lineageFor(name string) string {
	if x := s.indexes[name]; x != nil {
		return lineage(x.Index)
	}
	return unused(name, ".", func(wanted string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(s.indexes)), func(x *index) bool { return lineage(x.Index) == wanted })
	})
}

func lineage(entry catalog.Entry) string { return cmp.Or(entry.Lineage, entry.Name) }

func inLineage(entry catalog.Entry, name, lineage string) catalog.Entry {
	if entry.Name, entry.Lineage = name, lineage; name == lineage {
		entry.Lineage = ""
	}
	return entry
}

// outdated lists the definitions that were made for another base. Those that are declared
// come last: every database has them, so its catalog opens with the last file of an upgrade.
func (s *state) outdated(base string) []*definition {
	var earlier, declared []*definition
	for _, id := range slices.Sorted(maps.Keys(s.definitions)) {
		switch d := s.definitions[id]; {
		case d.base == base:
		case s.declared(d.Index.Name) && s.indexes[d.Index.Name].definition == d:
			declared = append(declared, d)
		default:
			earlier = append(earlier, d)
		}
	}
	return append(earlier, declared...)
}

// earlierRollups lists the rollups that a definition no longer declares.
func (d *definition) earlierRollups() (rollups []catalog.Rollup) {
	for _, id := range slices.Sorted(maps.Keys(d.rollups)) {
		if !slices.ContainsFunc(d.Index.Rollups, func(r catalog.Rollup) bool { return r.ID == id }) {
			rollups = append(rollups, d.rollups[id])
		}
	}
	return rollups
}

// Declared returns, by name, the indexes that some migrations leave installed.
func Declared(files []folder.File) map[string]catalog.Entry {
	entries := map[string]catalog.Entry{}
	for name, x := range stateOf(files).indexes {
		if !x.removed {
			entries[name] = x.Index
		}
	}
	return entries
}
