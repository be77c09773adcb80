package model_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// A journey is what a participant sees of one contract. Each step is a create, a witnessed create, an assignment, an
// unassignment, a payment or an archive (x), then a synchronizer, and for a reassignment its counter.
var journeys = []string{
	"aB1", "cA uA1", "cA uA1 aB1", "cA uA1 aB1 uB2 aA2", "aB1 cA uA1", "aB1 xB", "cA uA1 aB1 xB", "aB1 xB cA uA1",
	"cA aB1 pB uA1 xB", "cA xA", "cA pA", "wA aB1 uB2", "aB1 uB2 cA uA1 aA3", "cA uA1 aB1 uB2 aA2 uA3",
}

// A trip is one contract on one journey. Its amount is its number.
type trip struct {
	number int
	steps  []string
	// offsets are those of the steps so far, and redacted is how many of them PQS has redacted.
	offsets  []int64
	redacted int
}

func (c *trip) id() string { return fmt.Sprint("c", c.number) }

func (c *trip) event() harness.Event {
	step, r := c.steps[len(c.offsets)], record{contract: c.id(), choice: "Pay", owner: "alice", amount: strconv.Itoa(c.number), hasView: true}
	counter, _ := strconv.Atoi(step[2:])
	return map[byte]harness.Event{
		'c': r.create(), 'w': r.create().WitnessedBy("walter"), 'p': r.exercise(), 'x': harness.Archive(iou, c.id()),
		'a': r.create().AssignedTo("", counter), 'u': harness.Unassign(iou, c.id(), "", counter),
	}[step[0]].On(step[1:2])
}

// at says how many stays are open at an offset, and whether the contract was archived by then.
func (c *trip) at(offset int64) (open int, archived bool) {
	for i, at := range c.offsets {
		if at <= offset {
			open += map[byte]int{'c': 1, 'a': 1, 'u': -1, 'x': -1}[c.steps[i][0]]
			archived = archived || c.steps[i][0] == 'x'
		}
	}
	return open, archived
}

// liveAt is the one rule: a contract is live while it has an open stay. An archive is final, and what is redacted is gone.
func (c *trip) liveAt(offset int64) bool {
	open, archived := c.at(offset)
	return open > 0 && !archived && (c.redacted == 0 || len(c.offsets) > c.redacted && c.offsets[c.redacted] <= offset)
}

// travels is a history of such trips.
type travels struct {
	*history
	trips []*trip
	lines []harness.Transaction
	// Nothing up to floor may be reset, since it is pruned or redacted.
	floor, pruned int64
}

var withStays = harness.Prepared(func(p *harness.Project) {
	register(p)
	filter := func(name, source, template, rest string) string {
		return fmt.Sprintf("version = 2\nname = %q\nsource = %q\nwhere = '.template_fqn == %q'\n[select]\namount = 'decimal(.payload.amount)'\n%s", name, source, template, rest)
	}
	p.Install(filter("lives", "lifecycle", iou, "[rollups.balance]\nvalues = { total = 'sum(amount)' }"), filter("told", "lifecycle", asset, "event = '.event_type'"),
		filter("held", "active", asset, ""), filter("made", "creates", iou, ""), filter("spent", "archives", iou, ""),
		fmt.Sprintf("version = 2\nname = 'paid'\nsource = 'exercises'\nwhere = '.choice_fqn == \"%s:Pay\"'\n[select]\namount = 'decimal(.argument.amount)'", iou))
})

var travelled = []view{{name: "lives", source: "lifecycle"}, {name: "told", source: "lifecycle"}, {name: "held", source: "active"}, {name: "made", source: "creates"}, {name: "spent", source: "archives"}}

func (v *travels) head() int64 {
	if len(v.lines) == 0 {
		return 0
	}
	return v.lines[len(v.lines)-1].Offset
}

func (v *travels) take(c *trip) {
	tx := harness.Tx(v.head()+pick(v.history, []int64{1, 3}), c.event())
	v.serial++
	tx.ID = fmt.Sprint("tx-", v.serial)
	v.note("  %d: %s %s", tx.Offset, c.id(), c.steps[len(c.offsets)])
	c.offsets, v.lines = append(c.offsets, tx.Offset), append(v.lines, tx)
}

func (v *travels) start(journey string) *trip {
	v.trips = append(v.trips, &trip{number: len(v.trips) + 1, steps: strings.Fields(journey)})
	return v.trips[len(v.trips)-1]
}

func (v *travels) grow() {
	from := len(v.lines)
	for range 1 + v.rand.IntN(6) {
		unfinished := slices.DeleteFunc(slices.Clone(v.trips), func(c *trip) bool { return len(c.offsets) == len(c.steps) })
		if len(unfinished) < 3 {
			unfinished = append(unfinished, v.start(pick(v.history, journeys)))
		}
		v.take(pick(v.history, unfinished))
	}
	v.source.Ingest(v.lines[from:]...)
}

func (v *travels) live(offset int64) (ids []string) {
	for _, c := range v.trips {
		if c.liveAt(offset) {
			ids = append(ids, c.id())
		}
	}
	return ids
}

func (v *travels) settle() {
	statuses := v.refresh()
	want, total := v.live(v.head()), 0
	for _, id := range want {
		n, _ := strconv.Atoi(id[1:])
		total += n
	}
	for _, from := range []string{"held", "lives WHERE _live", "told WHERE _archived_at_offset IS NULL AND NOT _divulged_only"} {
		v.same(from, v.strict().Rows("SELECT _contract_id FROM cindex."+from), want)
	}
	v.same("the balance", v.strict().Rows("SELECT coalesce(sum(total), 0) FROM cindex.balance"), []string{strconv.Itoa(total)})
	v.same("the count", []string{fmt.Sprint(statuses["held"].Documents)}, []string{fmt.Sprint(len(want))})
	v.same("what was made twice", v.p.Rows("SELECT _contract_id FROM cindex.made GROUP BY 1 HAVING count(*) > 1"), nil)
	for _, tx := range v.lines {
		v.same(fmt.Sprint("lives as of ", tx.Offset), v.p.Rows("SELECT _contract_id FROM cindex.lives_as_of($1) WHERE _live", tx.Offset), v.live(tx.Offset))
	}
	if past := pick(v.history, v.lines).Offset; past >= v.pruned {
		v.same(fmt.Sprint("held as of ", past), v.p.Rows("SELECT _contract_id FROM cindex.held_as_of($1)", past), v.live(past))
	}
	v.verify(statuses)
}

func (v *travels) prune() {
	v.settle()
	cut := pick(v.history, v.lines).Offset
	// What comes after an archive that is pruned looks like any other stay, until it ends too.
	straddles := slices.ContainsFunc(v.trips, func(c *trip) bool {
		_, archived := c.at(cut)
		return archived && (len(c.offsets) < len(c.steps) || c.offsets[len(c.offsets)-1] > cut)
	})
	if cut > v.pruned && cut < v.head() && !straddles {
		v.note("prune to %d", cut)
		v.source.Owner.Exec("SELECT prune_archived_to_offset($1)", cut)
		v.pruned, v.floor = cut, max(v.floor, cut+1)
	}
}

func (v *travels) reset() {
	point := max(pick(v.history, v.lines).Offset, pick(v.history, v.lines).Offset)
	if point < v.floor {
		return
	}
	v.note("reset to %d", point)
	v.source.Owner.Exec("SELECT reset_to_offset($1)", point)
	v.lines = slices.DeleteFunc(v.lines, func(tx harness.Transaction) bool { return tx.Offset > point })
	for _, c := range v.trips {
		c.offsets = slices.DeleteFunc(c.offsets, func(offset int64) bool { return offset > point })
	}
}

func (v *travels) redact() {
	c := pick(v.history, v.trips)
	open, archived := c.at(v.head())
	if n := len(c.offsets); open == 0 && n > c.redacted && c.offsets[n-1] > v.pruned && c.steps[0][0] != 'w' && (!archived || n == len(c.steps)) {
		v.note("PQS redacts %s", c.id())
		v.source.Owner.Exec("SELECT redact_contract($1, 'request')", c.id())
		c.redacted, v.floor = n, v.head()
	}
}

func (v *travels) rebuild() {
	name := pick(v.history, travelled).name
	v.note("rebuild %s", name)
	v.must(v.p.Database().Rebuild(v.t.Context(), name))
}

func TestReassignments(t *testing.T) {
	eachSeed(t, func(h *history) {
		v := &travels{history: h}
		h.open(withStays, h.number%2 == 0)
		h.subscribe("lives", "told", "held", "made", "spent")
		v.grow()
		for range stepsInHistory {
			pick(h, []func(){v.grow, v.grow, v.grow, v.grow, v.settle, v.settle, v.settle, v.prune, v.reset, v.redact, v.redact, v.rebuild})()
			h.stirReaders()
		}
		v.settle()
		h.checkClient(travelled)
		h.checkReceiver(travelled)
	})
}

// PQS has the older schema for the first transaction. Every journey then comes, a step of each at a time.
func TestJourneysGiveTheSameRowsAndEventsHoweverTheyAreRead(t *testing.T) {
	t.Parallel()
	read := func(copied bool, window int) (v *travels, all []string) {
		v = &travels{history: newHistory(t, 1)}
		v.open(withStays, copied)
		v.take(v.start("cA uA1 aB1"))
		v.source.Ingest(v.lines...)
		v.sync()
		v.p.Refresh()
		for _, journey := range journeys {
			// A witnessed contract that comes to be held is a correction, which only a reader in between needs.
			v.start(strings.TrimPrefix(journey, "wA "))
		}
		for range 6 {
			for _, c := range v.trips {
				if len(c.offsets) < len(c.steps) {
					v.take(c)
				}
			}
		}
		v.source.Ingest(v.lines[1:]...)
		v.sync()
		v.p.RefreshWith(runtime.RefreshOptions{Window: window})
		v.settle()
		for _, x := range append(travelled, view{name: "paid"}) {
			all = append(all, v.p.Rows("SELECT t::text FROM cindex."+x.name+" AS t ORDER BY 1")...)
		}
		// A copy of a prepared database is a restore, whose time begins each id.
		return v, append(all, strings.Split(regexp.MustCompile(`"id":"\d+`).ReplaceAllString(v.p.Run("events").Stdout, ""), "\n")...)
	}
	v, want := read(false, 0)
	v.same("the live contracts", v.live(v.head()), []string{"c1", "c2", "c4", "c5", "c6", "c12", "c14"})
	for window, copied := range map[int]bool{1: false, 7: true} {
		if _, got := read(copied, window); !slices.Equal(got, want) {
			t.Errorf("with windows of %d:\n%s", window, cmp.Diff(want, got))
		}
	}
	v.p.WriteFile("held.toml", fmt.Sprintf("version = 2\nname = 'held'\nsource = 'active'\nwhere = '.template_fqn == %q'\n[select]\nid = '.contract_id'", iou))
	if pulled := strings.Count(v.p.Run("run", "held.toml", "--from", fmt.Sprint(v.lines[0].Offset)).Stdout, "\n"); pulled != 7 {
		t.Errorf("run gives %d live contracts", pulled)
	}

	v.source.Owner.Exec("SELECT prune_archived_to_offset($1)", v.head()-1)
	v.pruned = v.head()
	for _, x := range travelled {
		v.must(v.p.Database().Rebuild(t.Context(), x.name))
	}
	v.settle()
	// A new installation has only what the prune has left.
	fresh := harness.New(t, withStays)
	fresh.Ingest(v.lines...)
	fresh.Owner.Exec("SELECT prune_archived_to_offset($1)", v.head()-1)
	fresh.Refresh()
	v.same("a new installation", fresh.Rows("SELECT _contract_id FROM cindex.held"), v.live(v.head()))
}
