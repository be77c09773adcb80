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
func Next(files []folder.File, indexes []catalog.Compiled, recompile Recompile) (drafts []Draft, err error) {
	s := stateOf(files)
	add := func(c change) error {
		draft, err := write(s.last, c.subject, c)
		s.apply(draft.File)
		drafts = append(drafts, draft)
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
	}
	for _, c := range filterChanges(s, indexes) {
		if err := add(c); err != nil {
			return nil, err
		}
	}
	return drafts, nil
}

// Whole returns the text of one migration that installs the base and indexes in a database that has neither.
func Whole(indexes []catalog.Compiled) (string, error) {
	draft, err := write(folder.File{}, "cindex", append([]change{base(0)}, filterChanges(stateOf(nil), indexes)...)...)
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

// filterChanges lists the removals first, since a name can pass from one filter to another.
func filterChanges(s *state, indexes []catalog.Compiled) (changes []change) {
	for _, name := range slices.Sorted(maps.Keys(s.declared)) {
		if !slices.ContainsFunc(indexes, func(index catalog.Compiled) bool { return index.Entry.Name == name }) {
			changes = append(changes, change{
				subject: "remove_" + name, plan: script.Plan{Remove: []string{name}},
				summary: fmt.Sprintf("%s is removed: it stops refreshing, and keeps its rows until `cindex drop %[1]s`.", name),
			})
		}
	}
	for _, index := range indexes {
		var old script.Step
		if d := s.declared[index.Entry.Name]; d != nil {
			old = d.Step
		}
		if step := (script.Step{Index: index.Entry, SQL: script.Digest(index.SQL)}); !reflect.DeepEqual(old, step) {
			changes = append(changes, change{
				subject: index.Entry.Name, sql: index.SQL, plan: script.Plan{Install: []script.Step{step}},
				summary: fmt.Sprintf("%s %s.", index.Entry.Name, cost(old.Index, index.Entry)),
			})
		}
	}
	return changes
}
