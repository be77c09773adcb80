package views_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

var (
	histories = flag.Int("histories", 3, "how many histories the model plays")
	firstSeed = flag.Int("seed", 1, "the seed of the first history")
)

var parties = []string{"alice", "bob", "carol"}

// A history is one seeded run of the model, on a synthetic ledger.
type history struct {
	t    *testing.T
	p    *harness.Project
	rand *rand.Rand
	log  []string
	// callers has one for each party, and under "" the one who reads everything.
	callers map[string]*caller
	ledger  []harness.Transaction
	// serial makes ids unique, also across resets. No reset goes below floor.
	serial int
	floor  int64
}

func TestModel(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h := &history{t: t, p: harness.New(t), rand: rand.New(rand.NewPCG(uint64(seed), 0))}
			defer func() {
				if t.Failed() {
					t.Logf("to repeat: go test ./golden/views -run TestModel -seed %d -histories 1\n%s", seed, strings.Join(h.log, "\n"))
				}
			}()
			h.play()
		})
	}
}

func (h *history) play() {
	must(h.t, os.CopyFS(h.p.Filters, os.DirFS("testdata/model")))
	h.grow()
	h.p.Install()
	h.admitCallers()
	h.settle()
	steps := []func(){h.grow, h.grow, h.grow, h.grow, h.settle, h.settle, h.settle, h.growUnseen, h.reset, h.redact, h.erase, h.rebuild, h.change, h.refreshOne, h.prune, h.trim}
	for i := 0; i < 18 && !h.t.Failed(); i++ {
		pick(h, steps)()
		h.checkWhatIsServed()
	}
	h.settle()
	h.p.Run("verify")
}

func pick[T any](h *history, from []T) T { return from[h.rand.IntN(len(from))] }

func (h *history) note(format string, args ...any) {
	h.log = append(h.log, fmt.Sprintf(format, args...))
}

// settle refreshes in one of the ways that there are. Everything must then be served.
func (h *history) settle() {
	if h.rand.IntN(3) == 0 {
		h.note("CALL cindex.refresh()")
		h.p.Exec("CALL cindex.refresh()")
	} else {
		options := runtime.RefreshOptions{Window: pick(h, []int{0, 1, 2})}
		h.note("refresh, in windows of %d", options.Window)
		h.p.RefreshWith(options)
	}
	h.p.Expect("SELECT name, state, message, next FROM cindex._status WHERE state <> 'live' AND message NOT LIKE '%know%' OR next IS NOT NULL")
	h.checkSettled()
}

func (h *history) refreshOne() {
	name := pick(h, []string{"orders", "fills", "names", "summary"})
	h.note("refresh %s", name)
	h.p.Refresh(name)
}

func (h *history) last() int64 {
	if len(h.ledger) == 0 {
		return 0
	}
	return h.ledger[len(h.ledger)-1].Offset
}

func (h *history) grow() { h.write(parties) }

// growUnseen writes records that name any party, and that one of them cannot see. Nothing that it is served may change.
func (h *history) growUnseen() {
	h.settle()
	blind := pick(h, parties)
	before := h.callers[blind].served()
	h.note("unseen by %s:", blind)
	h.write(slices.DeleteFunc(slices.Clone(parties), func(party string) bool { return party == blind }))
	h.settle()
	if after := h.callers[blind].served(); after != before {
		h.t.Errorf("%s was served\n%s\nand after changes that it cannot see\n%s", blind, before, after)
	}
}

// write adds a few transactions that only some parties see.
func (h *history) write(seers []string) {
	from := len(h.ledger)
	for range 1 + h.rand.IntN(4) {
		h.ledger = append(h.ledger, harness.Tx(h.last()+1+h.rand.Int64N(3)))
		tx := &h.ledger[len(h.ledger)-1]
		for range 1 + h.rand.IntN(4) {
			*tx = harness.Tx(tx.Offset, append(tx.Events, h.event(seers))...)
		}
	}
	h.note("%s", strings.TrimSpace(harness.Lines(h.t, h.ledger[from:]...)))
	h.p.Ingest(h.ledger[from:]...)
}

// creates returns those of the contracts that have ended, or of those that have not.
func (h *history) creates(ended bool) (creates []harness.Event) {
	archived := map[string]bool{}
	for _, tx := range h.ledger {
		for _, e := range tx.Events {
			if archived[e.ContractID] = archived[e.ContractID] || e.Archives(); e.Type == "created" {
				creates = append(creates, e)
			}
		}
	}
	return slices.DeleteFunc(creates, func(e harness.Event) bool { return archived[e.ContractID] != ended })
}

func (h *history) event(seers []string) harness.Event {
	h.serial++
	id, named, ref := fmt.Sprint("c", h.serial), pick(h, parties), pick(h, []string{`"1"`, `"2"`, `"3"`, "null"})
	readers := slices.Compact([]string{pick(h, seers), pick(h, seers)})
	live := slices.DeleteFunc(h.creates(false), func(e harness.Event) bool {
		return slices.ContainsFunc(e.Signatories, func(party string) bool { return !slices.Contains(seers, party) })
	})
	amount := fmt.Sprintf("%d.%02d", h.rand.IntN(9), h.rand.IntN(4)*25)
	switch n := h.rand.IntN(10); {
	case h.serial == 1 || n == 0 && h.serial > 3:
		return harness.Create("app:Main:Name", id, fmt.Sprintf(`{"holder": %q, "name": %q}`, named, pick(h, []string{"a", "B", "é"}))).SignedBy(readers...)
	case h.serial > 3 && n < 3 && len(live) > 0:
		ending := pick(h, live)
		return harness.Archive(ending.Template, ending.ContractID)
	case h.serial%2 == 0:
		tags := pick(h, []string{`[]`, `["x"]`, `["x", "y", "x"]`, `["y", null]`, `null`, `"x"`})
		return harness.Create(order, id, fmt.Sprintf(`{"trader": %q, "ref": %s, "price": %q, "tags": %s}`, named, ref, amount, tags)).SignedBy(readers...)
	}
	return harness.Exercise(order, "Fill", id, fmt.Sprintf(`{"taker": %q, "ref": %s, "quantity": %q}`, named, ref, amount), `{}`).
		ControlledBy(readers[0]).WitnessedBy(readers...)
}

func (h *history) reset() {
	if kept := 1 + h.rand.IntN(len(h.ledger)); h.ledger[kept-1].Offset > h.floor {
		h.ledger = h.ledger[:kept]
		h.note("reset to %d", h.last())
		h.p.Owner.Exec("SELECT reset_to_offset($1)", h.last())
	}
}

// redact has PQS redact a contract that has ended, or an exercise.
func (h *history) redact() {
	tx := pick(h, h.ledger)
	if e := pick(h, tx.Events); tx.Offset <= h.floor {
		return
	} else if e.Type == "exercised" {
		h.note("PQS redacts %d:%d", tx.Offset, e.NodeID)
		h.p.Owner.Exec("SELECT redact_exercise(($1::bigint, $2::integer)::event_id, 'asked')", tx.Offset, e.NodeID)
	} else if e.Archives() {
		h.note("PQS redacts %s", e.ContractID)
		h.p.Owner.Exec("SELECT redact_contract($1, 'asked')", e.ContractID)
	}
	h.floor = max(h.floor, tx.Offset)
}

// erase redacts through cindex, with no refresh after it.
func (h *history) erase() {
	id := pick(h, pick(h, h.ledger).Events).ContractID
	h.note("cindex redact %s", id)
	_, err := h.p.Database().Redact(h.t.Context(), id)
	must(h.t, err)
}

func (h *history) prune() {
	h.settle()
	if through := pick(h, h.ledger).Offset; through < h.last() && through > h.floor {
		h.note("prune to %d", through)
		h.p.Owner.Exec("SELECT prune_archived_to_offset($1)", through)
		h.floor = through
	}
}

func (h *history) rebuild() {
	name := pick(h, []string{"orders", "fills", "names", "matched", "steps", "board"})
	h.note("rebuild %s", name)
	must(h.t, h.p.Database().Rebuild(h.t.Context(), name))
}

// change gives an input or a view a new definition. Only those of inputs change any row.
func (h *history) change() {
	h.serial++
	edit := pick(h, [][3]string{
		{"orders", `where = '`, fmt.Sprintf(`where = '.payload.price != "%d.25" and `, h.serial%9)},
		{"fills", `where = '`, fmt.Sprintf(`where = '.argument.quantity != "%d.50" and `, h.serial%9)},
		{"matched", "WHERE _live", fmt.Sprintf("WHERE _live AND %d > 0", h.serial)},
		{"unfilled", "WHERE _live", fmt.Sprintf("WHERE _live AND %d > 0", h.serial)},
	})
	// Rows that PQS has pruned would need a decision.
	if h.floor > 0 && slices.Contains([]string{"orders", "fills"}, edit[0]) {
		return
	}
	h.note("change %s: %s", edit[0], edit[2])
	h.p.Install(strings.Replace(harness.ReadFile(h.t, "testdata/model/"+edit[0]+".toml"), edit[1], edit[2], 1))
}

// trim cuts the logs down to the last event of each row. Every reader is up to date, and so must lose nothing.
func (h *history) trim() {
	h.settle()
	h.note("trim the logs")
	h.p.Await("SELECT cindex_internal.trim_logs(0)", "f")
	for _, c := range h.callers {
		c.mirrors[pick(h, subjects[:6]).name] = newMirror()
	}
}
