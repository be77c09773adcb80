package model_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// A version is a filter, and what it means in Go.
type version struct {
	name, source, where, onError string
	// label is the expression of the column of that name, and labelOf its meaning.
	label   string
	labelOf func(record) string
	// labelColumn is "label" unless a change has replaced that column by a new one.
	labelColumn string
	matches     func(record) bool
	// readsViews is set when it names the interface, and createsOnly when its where keeps no archive.
	readsViews, createsOnly bool
	// resolutions are the operator's choices if this version cannot take over pruned rows by itself.
	resolutions []runtime.Resolution
	// at is the field that a time column of that name reads, if there is one.
	at string
	// maxOffsets is zero without retention.
	maxOffsets int
	rollups    []rollup
}

func (v version) holdsContracts() bool { return v.source == "lifecycle" || v.source == "active" }

// eventOf returns where a record's row first stands.
func (v version) eventOf(r record) position {
	if v.source == "archives" {
		return r.ended
	}
	return r.began
}

// An index is the model of one table.
type index struct {
	version
	// read is an offset that it has surely reached.
	read int64
	// unread records were pruned or moved before it read them. Unlabelled ones come from a generation without their label.
	unread, unlabelled set
	// endangered: since the last refresh, PQS lost something that it may have needed. Incomplete: ever.
	endangered, incomplete bool
	// building: a new generation is filling. Changed: its filter differs. Interrupted: it may have begun.
	building, changed, interrupted bool
}

func owner(r record) string { return r.owner }

func firstVersions() []version {
	exercises := func(name, choice, onError string) version {
		return version{
			name: name, source: "exercises", where: fmt.Sprintf(`.choice_fqn == "%s:%s"`, iou, choice), onError: onError,
			labelColumn: "label", label: "party(.argument.owner)", labelOf: owner, matches: func(r record) bool { return r.choice == choice },
		}
	}
	contracts := func(name, template string, matches func(record) bool) version {
		return version{
			name: name, source: "lifecycle", where: fmt.Sprintf(".template_fqn == %q", template), onError: "skip",
			labelColumn: "label", label: "party(.payload.owner)", labelOf: owner, matches: matches,
		}
	}
	versions := []version{
		contracts("ious", iou, func(r record) bool { return r.choice == "" }),
		exercises("payments", "Pay", "skip"),
		contracts("assets", asset, func(r record) bool { return r.hasView }),
		exercises("signatures", "Sign", "halt"),
		contracts("holdings", iou, func(r record) bool { return r.choice == "" && r.owner != "carol" }),
	}
	assets, holdings := &versions[2], &versions[4]
	assets.readsViews, assets.createsOnly, assets.where = true, true, assets.where+` and .event_type == "created"`
	holdings.source, holdings.where = "active", holdings.where+` and .payload.owner != "carol"`
	for _, v := range []*version{&versions[0], &versions[1], holdings} {
		v.rollups = []rollup{{name: v.name + "_totals", byLabel: true}}
	}
	return versions
}

// changes[i] edits the filter of index i. They are installed in this order.
var changes = []func(*version){
	func(v *version) {
		v.labelColumn, v.label, v.labelOf = "id", ".contract_id", func(r record) string { return r.contract }
	},
	func(v *version) {
		v.label, v.labelOf = ".contract_id", func(r record) string { return r.contract }
		v.resolutions = []runtime.Resolution{runtime.CarryRows, runtime.DiscardRows}
	},
	func(v *version) {
		v.where += ` and .payload.owner != "carol"`
		v.matches = func(r record) bool { return r.hasView && r.owner != "carol" }
		v.resolutions = []runtime.Resolution{runtime.DiscardRows}
	},
}

func newIndexes() (indexes []*index) {
	for _, v := range firstVersions() {
		indexes = append(indexes, &index{version: v, unread: set{}, unlabelled: set{}})
	}
	return indexes
}

func (v version) filter() string {
	columns := "amount = 'decimal(.payload.amount)'\nevent = '.event_type'"
	if v.source == "exercises" {
		columns = "amount = 'decimal(.argument.amount)'\nevent = '.choice'"
	}
	if v.at != "" {
		columns += fmt.Sprintf("\nat = 'time(%s)'", v.at)
	}
	format := "version = 1"
	if v.rollups != nil {
		format = "version = 2"
	}
	if v.maxOffsets > 0 {
		format += fmt.Sprintf("\nretention = { max_offsets = %d }", v.maxOffsets)
	}
	text := fmt.Sprintf("name = %q\nsource = %q\n%s\non_error = %q\nwhere = '%s'\n[select]\n%s\n%s = '%s'\n",
		v.name, v.source, format, v.onError, v.where, columns, v.labelColumn, v.label)
	for _, u := range v.rollups {
		text += u.table(v.labelColumn)
	}
	return text
}

// query reads the table: a key, and then the fields of a row.
func (v version) query() string {
	key, archived, divulged, created := "_contract_id", "_archived_at_offset", "_divulged_only", "_created_at_offset"
	if v.source == "exercises" {
		key, archived, divulged, created = "_contract_id || '@' || _offset || ':' || _node_id", "NULL", "false", "_offset"
	}
	return fmt.Sprintf("SELECT %s, amount, %s, event, _offset, _node_id, %s, %s, %s FROM cindex.%s",
		key, v.labelColumn, created, archived, divulged, v.name)
}

// A row is spelt as query spells it.
type row struct{ amount, label, event, offset, node, created, archived, divulged string }

func (v version) row(r record) row {
	want := row{
		amount: r.amount, label: v.labelOf(r), event: "created", created: fmt.Sprint(r.began.offset), archived: "NULL",
		offset: fmt.Sprint(r.last().offset), node: fmt.Sprint(r.last().node), divulged: fmt.Sprint(r.divulged())[:1],
	}
	if r.choice != "" {
		want.event = r.choice
	} else if r.ended.offset != 0 {
		want.archived = want.offset
		if !v.createsOnly {
			want.event = "archived"
		}
	}
	return want
}

// installed starts a project, of either dialect, with the first versions migrated.
var installed = map[bool]harness.Option{
	false: harness.Prepared(func(p *harness.Project) { prepare(p, false) }),
	true:  harness.Prepared(func(p *harness.Project) { prepare(p, true) }),
}

// folders maps a dialect to the files of the migration folder after each change, compiled once.
var folders sync.Map

func prepare(p *harness.Project, dialect34 bool) {
	recreate(p, dialect34)
	versions := firstVersions()
	for _, v := range versions {
		p.WriteFilters(v.filter())
	}
	p.Install()
	var stages []map[string]string
	for i, change := range changes {
		change(&versions[i])
		p.WriteFilters(versions[i].filter())
		p.Compile()
		stages = append(stages, readFolder(p.Migrations))
	}
	folders.Store(dialect34, stages)
}

func readFolder(path string) map[string]string {
	folder, files := os.DirFS(path), map[string]string{}
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(folder, name)
		files[name] = string(text)
		return err
	})
	if err != nil {
		panic(err)
	}
	return files
}

func (h *history) changeFilter() {
	if h.changes == len(changes) {
		return
	}
	x := h.indexes[h.changes]
	h.note("change the filter of %s", x.name)
	stages, _ := folders.Load(h.pqs.dialect34)
	for name, text := range stages.([]map[string]string)[h.changes] {
		h.p.WriteFile(filepath.Join("migrations", name), text)
	}
	h.sync()
	h.p.Migrate()
	changes[h.changes](&x.version)
	x.building, x.changed = true, true
	h.changes++
}

func (h *history) rebuild() {
	x := pick(h, h.indexes[:len(changes)])
	h.note("rebuild %s", x.name)
	h.must(h.p.Database().Rebuild(h.t.Context(), x.name))
	x.building = true
}

func (h *history) views() (views []view) {
	for _, x := range h.indexes {
		views = append(views, view{name: x.name, source: x.source})
	}
	return views
}
