// Package diff compares compiled filters with what a folder's migrations install, and drafts the next one.
package diff

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/migrate/internal/folder"
	"github.com/cindex-project/cindex/migrate/internal/script"
	"github.com/cindex-project/cindex/sqlgen"
)

// Draft is the next migration of a folder.
type Draft struct {
	folder.File
	Text string
	// Changes say what it does and what that costs, a sentence each.
	Changes []string

	parts []string
}

// Next drafts the migration that takes a database from files to indexes. It returns nil when they already agree.
func Next(files []folder.File, indexes []sqlgen.Index) (*Draft, error) {
	var last folder.File
	installed := map[string]script.Step{}
	for _, last = range files {
		for _, name := range last.Plan.Remove {
			delete(installed, name)
		}
		for _, step := range last.Plan.Install {
			installed[step.Index.Name] = step
		}
	}

	draft := &Draft{}
	draft.Number, draft.Previous = last.Number+1, last.Hash
	draft.Plan.Install, draft.Plan.Remove = []script.Step{}, []string{}
	draft.base(last.Plan)
	for _, index := range indexes {
		draft.install(installed[index.Entry.Name], index)
		delete(installed, index.Entry.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(installed)) {
		draft.Plan.Remove = append(draft.Plan.Remove, name)
		draft.say("%s is removed: it stops refreshing, and keeps its rows until `cindex drop %[1]s`.", name)
	}
	if len(draft.Changes) == 0 {
		return nil, nil
	}
	draft.Name = fmt.Sprintf("%03d_%s.sql", draft.Number, draft.subject())
	var err error
	draft.Text, err = script.Write(&draft.Migration, draft.Changes, draft.parts)
	return draft, err
}

func (d *Draft) say(format string, args ...any) {
	d.Changes = append(d.Changes, fmt.Sprintf(format, args...))
}

// base brings the catalog and the fixed routines up to this build's.
func (d *Draft) base(last script.Plan) {
	catalog, routines := sqlgen.CatalogScripts(), sqlgen.Routines()
	d.Plan.Catalog, d.Plan.Routines = len(catalog), script.Digest(routines)
	if last.Catalog == d.Plan.Catalog && last.Routines == d.Plan.Routines {
		return
	}
	d.parts = append(catalog[last.Catalog:], routines)
	if d.Number == 1 {
		d.say("cindex's catalog and routines are installed, in the schemas cindex and cindex_internal.")
	} else {
		d.say("cindex's routines are upgraded: no rows are rebuilt.")
	}
}

func (d *Draft) install(old script.Step, index sqlgen.Index) {
	step := script.Step{Index: index.Entry, SQL: script.Digest(index.SQL)}
	if reflect.DeepEqual(old, step) {
		return
	}
	d.Plan.Install = append(d.Plan.Install, step)
	d.parts = append(d.parts, "-- Index "+index.Entry.Name+"\n\n"+index.SQL)
	d.say("%s %s.", index.Entry.Name, cost(old.Index, index.Entry))
}

// subject names the file after the indexes that it touches.
func (d *Draft) subject() string {
	const most = 3
	names := slices.Clone(d.Plan.Remove)
	for _, step := range d.Plan.Install {
		names = append(names, step.Index.Name)
	}
	if d.Number == 1 || len(names) == 0 || len(names) > most {
		return "cindex"
	}
	return strings.Join(names, "_")
}
