package diff

import (
	"maps"
	"slices"

	"github.com/cindex-project/cindex/migrate/internal/folder"
	"github.com/cindex-project/cindex/migrate/internal/script"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// state is what a folder's migrations leave in a database.
type state struct {
	last folder.File
	// declared has the definition of each index, by the index's name.
	declared map[string]*definition
	// definitions has every one that was ever installed, by its id. A database keeps them until `cindex drop`.
	definitions map[string]*definition
}

type definition struct {
	script.Step
	// base is the digest of the base that its objects were made for.
	base string
	// rollups has every rollup that it ever declared, by id.
	rollups map[string]catalog.Rollup
}

func stateOf(files []folder.File) *state {
	s := &state{declared: map[string]*definition{}, definitions: map[string]*definition{}}
	for _, file := range files {
		s.apply(file)
	}
	return s
}

func (s *state) apply(file folder.File) {
	s.last = file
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
	for _, name := range file.Plan.Remove {
		delete(s.declared, name)
	}
	for _, step := range file.Plan.Install {
		s.declared[step.Index.Name] = s.definitions[step.Index.Definition]
	}
}

// outdated lists the definitions that were made for another base. Those that are declared
// come last: every database has them, so its catalog opens with the last file of an upgrade.
func (s *state) outdated(base string) []*definition {
	var earlier, declared []*definition
	for _, id := range slices.Sorted(maps.Keys(s.definitions)) {
		switch d := s.definitions[id]; {
		case d.base == base:
		case s.declared[d.Index.Name] == d:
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
	for name, d := range stateOf(files).declared {
		entries[name] = d.Index
	}
	return entries
}
