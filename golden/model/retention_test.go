package model_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// These histories give each kind of index retention and changing rollups. PQS loses
// nothing that an index still needs, so the model allows exactly one content for each table.

const (
	maxOffsets            = 12
	stepsInRetainedLedger = 14
)

// rollupStages are the rollups of each index after each migration: one is added, one changed, and one removed.
var rollupStages = [][]rollup{
	{{name: "a", byLabel: true, byHours: true}},
	{{name: "a", byLabel: true, byHours: true}, {name: "b", byLabel: true}},
	{{name: "a", byHours: true}, {name: "b", byLabel: true}},
	{{name: "a", byHours: true}},
}

func retainedVersions(stage int) (versions []version) {
	add := func(source, at string, matches func(record) bool) {
		v := version{
			name: "kept_" + source, source: source, where: fmt.Sprintf(".template_fqn == %q", iou), onError: "skip", matches: matches,
			labelColumn: "label", label: `if .payload.owner == "bob" then null else party(.payload.owner) end`, at: at, maxOffsets: maxOffsets,
			labelOf: func(r record) string {
				return map[string]string{"alice": "alice", "bob": "NULL", "carol": "carol"}[r.owner]
			},
		}
		switch source {
		case "exercises":
			v.where, v.label = `.choice != "Sign"`, `if .argument.owner == "bob" then null else party(.argument.owner) end`
		case "active":
			v.where += ` and .payload.owner != "carol"`
		}
		for _, u := range rollupStages[stage] {
			u.name = v.name + "_" + u.name
			v.rollups = append(v.rollups, u)
		}
		versions = append(versions, v)
	}
	add("lifecycle", ".created_effective_at", func(r record) bool { return r.choice == "" })
	add("active", ".created_effective_at", func(r record) bool { return r.live() && r.owner != "carol" })
	add("creates", ".created_effective_at", func(r record) bool { return r.choice == "" })
	add("archives", ".archived_effective_at", func(r record) bool { return r.ended.offset != 0 })
	add("exercises", ".exercised_effective_at", func(r record) bool { return r.choice != "" && r.choice != "Sign" })
	return versions
}

// retainedFolders holds the files of the migration folder at each stage.
var retainedFolders sync.Map

var retainedInstalled = harness.Prepared(func(p *harness.Project) {
	register(p)
	for stage := range rollupStages {
		for _, v := range retainedVersions(stage) {
			p.WriteFilters(v.filter())
		}
		p.Compile()
		if stage == 0 {
			p.Migrate()
		}
		retainedFolders.Store(stage, readFolder(p.Migrations))
	}
})

type retained struct {
	*history
	versions []version
	// highest is the highest offset that a refresh has seen.
	highest int64
}

func TestHistoriesWithRetention(t *testing.T) {
	eachSeed(t, func(h *history) {
		h.p, h.pqs = harness.New(h.t, retainedInstalled), newPQS(false)
		h.source = h.p
		k := &retained{history: h, versions: retainedVersions(0)}
		k.deliver(k.extend(8))
		// A webhook holds retention back, so half of the histories do without.
		if h.number%2 == 0 {
			k.subscribe("kept_lifecycle", "kept_active", "kept_creates", "kept_archives", "kept_exercises")
			k.startServer()
			k.stopServer()
		}
		moves := []func(){k.grow, k.grow, k.grow, k.settle, k.settle, k.reset, k.reset, k.changeRollups, k.changeRollups, k.rebuild, k.erase, k.redact, k.prune}
		for range stepsInRetainedLedger {
			pick(h, moves)()
		}
		k.settle()
	})
}

// floor is the offset up to which retention may have removed rows.
func (k *retained) floor() int64 { return k.highest - maxOffsets }

func (k *retained) reset() {
	choices := slices.DeleteFunc(slices.Clone(k.pqs.offsets), func(offset int64) bool {
		return offset == k.ledger.head() || k.pqs.lost > 0 && offset <= max(k.pqs.lost, k.floor())
	})
	if len(choices) == 0 {
		return
	}
	offset := pick(k.history, choices)
	k.note("reset_to_offset(%d)", offset)
	k.p.Owner.Exec(fmt.Sprintf("SELECT reset_to_offset(%d)", offset))
	k.undo(offset)
	k.deliver(k.extend(k.rand.IntN(5)))
}

func (k *retained) changeRollups() {
	if k.changes+1 == len(rollupStages) || k.pqs.lost > 0 {
		return
	}
	k.changes++
	k.note("the rollups become %v", rollupStages[k.changes])
	folder, _ := retainedFolders.Load(k.changes)
	for name, text := range folder.(map[string]string) {
		k.p.WriteFile(filepath.Join("migrations", name), text)
	}
	k.p.Migrate()
	k.versions = retainedVersions(k.changes)
}

func (k *retained) rebuild() {
	v := pick(k.history, k.versions)
	k.note("rebuild %s", v.name)
	k.must(k.p.Database().Rebuild(k.t.Context(), v.name))
}

// erase redacts a record that no base can hold yet.
func (k *retained) erase() {
	choices := slices.DeleteFunc(k.ledger.records(), func(r record) bool { return r.began.offset <= max(k.floor(), k.pqs.lost) })
	if len(choices) > 0 {
		k.history.erase(pick(k.history, choices).key)
	}
}

// redact has PQS redact any record, while it can still deliver the others that a base counts.
func (k *retained) redact() {
	if k.pqs.lost == 0 {
		k.history.redact()
	}
}

// prune takes from PQS what every index has read, and then rebuilds one, which must carry its rows and its base.
func (k *retained) prune() {
	choices := slices.DeleteFunc(slices.Clone(k.pqs.offsets), func(offset int64) bool { return offset <= k.pqs.lost || offset == k.ledger.head() })
	if len(choices) == 0 {
		return
	}
	k.settle()
	k.pqs.lost = pick(k.history, choices)
	k.note("prune_archived_to_offset(%d)", k.pqs.lost)
	k.p.Owner.Exec(fmt.Sprintf("SELECT prune_archived_to_offset(%d)", k.pqs.lost))
	k.rebuild()
}

func (k *retained) settle() {
	for _, key := range k.revived(&index{version: k.versions[0]}) {
		k.history.erase(key)
	}
	if k.readers != nil {
		k.serveReaders()
	}
	statuses := k.refresh()
	k.highest = max(k.highest, k.ledger.head())
	rollups := []string{}
	for _, v := range k.versions {
		if s := statuses[v.name]; s.State != "live" || cursor(s) != k.ledger.head() || s.Next != nil {
			k.t.Fatalf("%s should be live at %d: %+v, next %+v", v.name, k.ledger.head(), s, s.Next)
		}
		k.check(v)
		for _, u := range v.rollups {
			rollups = append(rollups, u.name)
		}
	}
	k.same("the rollups", k.p.Rows("SELECT viewname FROM pg_views WHERE schemaname = 'cindex' AND viewname ~ '_[ab]$'"), rollups)
	for _, result := range k.verify(statuses).Indexes {
		if result.NotCheckable > 0 && k.pqs.lost == 0 && len(k.pqs.erased)+len(k.pqs.redacted) == 0 {
			k.t.Fatalf("PQS has everything, yet verify says %+v", result)
		}
	}
}

// serveReaders lets them catch up, so that retention can.
func (k *retained) serveReaders() {
	k.refresh()
	var views []view
	for _, v := range k.versions {
		views = append(views, view{v.name, v.source, k.expired(v)})
	}
	k.checkClient(views)
	k.checkReceiver(views)
	k.p.Await(fmt.Sprintf(`SELECT bool_and((h.through, h.corrected) = (%d, f.corrected))
		FROM cindex_internal.holds AS h JOIN cindex_internal.feeds AS f USING (index_name)`, k.ledger.head()), "t")
	k.stopServer()
}

// expired is the offset up to which retention has removed an index's rows, or -1.
func (k *retained) expired(v version) int64 {
	through, err := strconv.ParseInt(k.p.Value(`SELECT coalesce((cindex_internal.expiry(id)).through, -1) FROM cindex_internal.generations
		WHERE index_name = $1 AND phase = 'serving'`, v.name), 10, 64)
	k.must(err)
	return through
}

// held returns the records that an index had stored by an offset, whatever retention has removed.
func (k *retained) held(v version, offset int64) []record {
	return slices.DeleteFunc(k.ledger.at(offset), func(r record) bool { return !v.matches(r) || r.bad() || k.pqs.erased[r.key] || k.pqs.redacted[r.key] })
}

func (k *retained) check(v version) {
	head, through := k.ledger.head(), k.expired(v)
	if through > min(head, max(k.floor(), 0)) || max(through, 0) < head-maxOffsets {
		k.t.Fatalf("%s at %d is retained through %d", v.name, head, through)
	}
	var rows []string
	var counted []record
	for _, r := range k.held(v, head) {
		at := v.eventOf(r)
		if v.source == "lifecycle" {
			at = r.last()
		}
		if at.offset > through || v.holdsContracts() && r.live() {
			rows = append(rows, fmt.Sprintf("%s|%d|%d|%s", r.contract, at.offset, at.node, r.amount))
		}
		if !v.holdsContracts() || r.live() {
			counted = append(counted, r)
		}
	}
	k.same(v.name, k.p.Rows("SELECT _contract_id, _offset, _node_id, amount FROM cindex."+v.name), rows)
	for _, u := range v.rollups {
		k.same(u.name+" against the model", k.readRollup(v, u), u.addUp(v, counted))
	}
	k.checkRollups(v, false)
	if v.source == "active" {
		k.checkAgainstPQS(v)
	}
	if v.source == "lifecycle" {
		k.checkAsOf(v, through)
	}
}

// checkAsOf asks for the index as it stood at some offset, which is refused below what retention has removed.
func (k *retained) checkAsOf(v version, through int64) {
	offset := max(pick(k.history, k.ledger).Offset, pick(k.history, k.ledger).Offset)
	got, err := k.p.TryRows(fmt.Sprintf(`SELECT _contract_id, _offset, _archived_at_offset, event, amount FROM cindex.%s_as_of(%d)
		WHERE _offset > %d OR event = 'created' AND NOT _divulged_only`, v.name, offset, through))
	switch {
	case offset < through && err == nil:
		k.t.Fatalf("%s is retained through %d, yet it answers as of %d", v.name, through, offset)
	case offset < through, err != nil && offset <= k.pqs.lost:
		return
	}
	k.must(err)
	var want []string
	for _, r := range k.held(v, offset) {
		if w := v.row(r); r.last().offset > through || r.live() {
			want = append(want, fmt.Sprintf("%s|%s|%s|%s|%s", r.key, w.offset, w.archived, w.event, w.amount))
		}
	}
	k.same(fmt.Sprintf("%s as of %d", v.name, offset), got, want)
}
