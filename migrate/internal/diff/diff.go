// Package diff compares compiled filters with what a folder's migrations install, and drafts the next ones.
package diff

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/cindex-project/cindex/migrate/internal/folder"
	"github.com/cindex-project/cindex/migrate/internal/script"
	"github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// Recompile compiles a definition again from its entry.
type Recompile func(catalog.Entry) (catalog.Compiled, error)

// Draft is a migration that a folder lacks.
type Draft struct {
	folder.File
	Text string
	// Changes say what it does and what that costs, a sentence each.
	Changes []string
}

// A change is the one thing that a migration does.
type change struct {
	subject, summary, sql string
	plan                  script.Plan
}

// Next drafts the migrations that take a database from files to indexes: one for the base if that is
// another, one for each definition that must be made again for it, and one for each filter that changed.
// An index that has no filter is an error, unless it is named in remove.
func Next(files []folder.File, indexes []catalog.Compiled, recompile Recompile, remove ...string) (drafts []Draft, err error) {
	s := stateOf(files)
	add := func(changes ...change) error {
		draft, err := write(s.last, changes[0].subject, changes...)
		s.last, drafts = draft.File, append(drafts, draft)
		return err
	}
	if s.last.Plan.Routines != sqlgen.BaseDigest() {
		if err := add(base(s.last.Plan.Catalog)); err != nil {
			return nil, err
		}
	}
	for _, d := range s.outdated(sqlgen.BaseDigest()) {
		c, err := upgrade(d, recompile)
		if err == nil {
			err = add(c)
		}
		if err != nil {
			return nil, err
		}
		s.apply(s.last)
	}
	migrations, err := filterChanges(s, indexes, remove, recompile)
	if err != nil {
		return nil, err
	}
	for _, changes := range migrations {
		if err := add(changes...); err != nil {
			return nil, err
		}
	}
	return drafts, nil
}

// Whole returns the text of one migration that installs the base and indexes in a database that has neither.
func Whole(indexes []catalog.Compiled) (string, error) {
	migrations, err := filterChanges(stateOf(nil), indexes, nil, nil)
	if err != nil {
		return "", err
	}
	draft, err := write(folder.File{}, "cindex", append([]change{base(0)}, slices.Concat(migrations...)...)...)
	return draft.Text, err
}

func write(last folder.File, subject string, changes ...change) (draft Draft, err error) {
	draft.Number, draft.Previous = last.Number+1, last.Hash
	draft.Name = fmt.Sprintf("%03d_%s.sql", draft.Number, subject)
	draft.Plan = script.Plan{Catalog: catalog.Version, Routines: sqlgen.BaseDigest()}
	var parts []string
	for _, c := range changes {
		draft.Changes, parts = append(draft.Changes, c.summary), append(parts, c.sql)
		draft.Plan.Upgrade = append(draft.Plan.Upgrade, c.plan.Upgrade...)
		draft.Plan.Remove = append(draft.Plan.Remove, c.plan.Remove...)
		draft.Plan.Install = append(draft.Plan.Install, c.plan.Install...)
		if draft.Plan.Rename == nil {
			draft.Plan.Rename = maps.Clone(c.plan.Rename)
		}
		maps.Copy(draft.Plan.Rename, c.plan.Rename)
	}
	draft.Text, err = script.Write(&draft.Migration, draft.Changes, parts)
	return draft, err
}

func base(installed int) change {
	if installed == 0 {
		return change{subject: "cindex", sql: sqlgen.Base(0), summary: "cindex's catalog and routines are installed, in the schemas cindex and cindex_internal."}
	}
	return change{subject: "upgrade_cindex", sql: sqlgen.Base(installed), summary: fmt.Sprintf(
		"cindex's catalog and routines are upgraded to version %d: commands refuse to run until the last migration of the upgrade is applied.", catalog.Version)}
}

func upgrade(d *definition, recompile Recompile) (change, error) {
	declared, err := recompile(d.Index)
	if err != nil {
		return change{}, err
	}
	step, whole := script.Step{Index: declared.Entry, SQL: script.Digest(declared.SQL)}, declared
	if earlier := d.earlierRollups(); earlier != nil {
		entry := d.Index
		entry.Rollups = slices.Concat(entry.Rollups, earlier)
		if whole, err = recompile(entry); err != nil {
			return change{}, err
		}
		step.EarlierRollups = whole.Entry.Rollups[len(d.Index.Rollups):]
	}
	cost := "no rows are rebuilt"
	if d.Index.Layout != catalog.Layout {
		cost = "its rows are copied into a new layout, and none is read from PQS again"
	}
	return change{
		subject: "upgrade_" + d.Index.Name, sql: whole.SQL, plan: script.Plan{Upgrade: []script.Step{step}},
		summary: fmt.Sprintf("%s is upgraded (%s): %s.", d.Index.Name, d.Index.Definition, cost),
	}, nil
}

// filterChanges lists the changes of each migration. Removals and then renames come first, since a name can pass from one
// filter to another. The renames share a migration, so that two indexes can swap names. So do views and what they read.
func filterChanges(s *state, filters []catalog.Compiled, remove []string, recompile Recompile) (migrations [][]change, err error) {
	renames, removals, err := match(s, filters, remove)
	if err != nil {
		return nil, err
	}
	for _, name := range removals {
		migrations = append(migrations, []change{{
			subject: "remove_" + name, plan: script.Plan{Remove: []string{name}},
			summary: fmt.Sprintf("%s is removed: it stops refreshing, and keeps its rows.", name),
		}})
	}
	var renaming []change
	for _, old := range slices.Sorted(maps.Keys(renames)) {
		renaming = append(renaming, change{
			subject: "rename_" + old, plan: script.Plan{Rename: map[string]string{old: renames[old]}},
			summary: fmt.Sprintf("%s is renamed to %s: it keeps its rows, grants and subscribers, and the views that are built on it.", old, renames[old]),
		})
	}
	s.rename(renames)
	var others [][]change
	var together []change
	tied := tiedByViews(s, filters)
	for _, filter := range filters {
		changes, err := install(s, filter, recompile)
		switch {
		case err != nil:
			return nil, err
		case tied[filter.Entry.Name]:
			together = append(together, changes...)
		case slices.Contains(slices.Collect(maps.Values(renames)), filter.Entry.Name):
			renaming = append(renaming, changes...)
		case changes != nil:
			others = append(others, changes)
		}
	}
	if len(together) > 1 {
		together[0].subject = "views"
	}
	switch {
	case renaming != nil:
		migrations = append(migrations, append(renaming, together...))
	case together != nil:
		others = append(others, together)
	}
	return append(migrations, others...), nil
}

// install returns the change that makes the index of a filter's name follow it, or none if it does already.
func install(s *state, filter catalog.Compiled, recompile Recompile) (changes []change, err error) {
	name, compiled := filter.Entry.Name, filter
	if lineage := s.lineageFor(name); lineage != name {
		entry := inLineage(filter.Entry, name, lineage)
		entry.Definition = ""
		if compiled, err = recompile(entry); err != nil {
			return nil, err
		}
	}
	var old script.Step
	if s.declared(name) {
		old = s.indexes[name].Step
	}
	if old.Index.Name != "" && (old.Index.View == nil) != (compiled.Entry.View == nil) {
		return nil, fmt.Errorf("%s cannot change between an index and a view: give it another name, or first remove it with --remove and `cindex drop`", name)
	}
	step := script.Step{Index: compiled.Entry, SQL: script.Digest(compiled.SQL)}
	if reflect.DeepEqual(old, step) {
		return nil, nil
	}
	step.RenamedFrom = filter.RenamedFrom
	return []change{{
		subject: name, sql: compiled.SQL, plan: script.Plan{Install: []script.Step{step}},
		summary: fmt.Sprintf("%s %s.", name, cost(old.Index, compiled.Entry)),
	}}, nil
}
