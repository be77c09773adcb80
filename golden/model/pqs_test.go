package model_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// A set holds keys of records.
type set map[string]bool

// pqs is what PQS holds of the ledger.
type pqs struct {
	dialect34 bool
	// seeded is set when it begins with a seed, and unmarked when it has pruned without saying how far.
	seeded, unmarked bool
	// offsets are those of the transactions that it holds.
	offsets []int64
	// lost is the offset up to which it may lack history, and everLost the highest that this has been.
	lost, everLost int64
	// gone records were deleted, and moved ones have their create at a later offset.
	// Placeless ones were redacted until then, so that only PQS knew where.
	// Stranded ones had gone when a reset undid their archive, so that PQS can never say where they end.
	gone, moved, placeless, stranded set
	// redacted records are so now, and unswept ones since the last refresh. Erased ones were redacted through cindex.
	// Unredacted ones have been delivered again in clear since that refresh.
	redacted, unswept, erased, unredacted set
	// unprovable records were undone by a reset, whose every trace was pruned before a refresh could see it.
	unprovable set
	// hidReset is set once that has happened. The gap that is reported then begins later than the loss.
	hidReset bool

	// seen and seenLost are the ledger and lost at the last whole refresh. Since then: the lowest point of a reset (0 for none), the records
	// that resets undid, those that were deleted or moved, and whether PQS can no longer deliver all that a rewind takes.
	seen                 ledger
	seenLost, fork       int64
	undone, justLost     set
	doubtful, intoPruned bool
	// widened is set when it has delivered some transactions again since then, with more records.
	widened bool
}

func newPQS(dialect34 bool) pqs {
	return pqs{
		dialect34: dialect34, gone: set{}, moved: set{}, placeless: set{}, stranded: set{}, redacted: set{}, unswept: set{}, erased: set{}, unredacted: set{}, unprovable: set{}, undone: set{}, justLost: set{},
	}
}

// register makes every name known, as the upload of a package does.
func register(p *harness.Project) {
	p.Owner.Exec(`SELECT __register_type($1, 'template'), __register_interface($1, $2),
		__register_choice($1, 'Pay', false), __register_choice($1, 'Sign', false), __register_choice($1, 'Close', true)`, iou, asset)
}

func (h *history) deliver(transactions ledger) {
	var lines []harness.Transaction
	for _, tx := range transactions {
		lines, h.pqs.offsets = append(lines, tx.Transaction), append(h.pqs.offsets, tx.Offset)
	}
	if len(lines) > 0 {
		h.source.Ingest(lines...)
	}
}

func (h *history) begin() {
	h.extend(4)
	if h.oneIn(5) {
		h.seed(pick(h, h.ledger).Offset)
	} else {
		h.deliver(h.ledger)
	}
}

func (h *history) grow() { h.deliver(h.extend(1 + h.rand.IntN(5))) }

// seed fills an empty store with the contracts that were live at an offset, and all that came after.
func (h *history) seed(offset int64) {
	var events []harness.Event
	for _, r := range h.ledger.at(offset) {
		if r.live() {
			event := r.create()
			event.NodeID = r.began.node
			events = append(events, event)
		}
	}
	if len(events) == 0 {
		h.deliver(h.ledger)
		return
	}
	h.note("seed at %d", offset)
	seed := harness.Tx(offset)
	seed.Events = events
	h.source.Seed(seed)
	h.pqs.offsets, h.pqs.seeded = []int64{offset}, true
	h.lose(offset, offset, true)
	_, after := h.ledger.split(offset)
	h.deliver(after)
}

// lose notes that PQS lacks what had finished by an offset, and says so of everything up to mark.
func (h *history) lose(offset, mark int64, moves bool) {
	h.pqs.lost, h.pqs.everLost = max(h.pqs.lost, mark), max(h.pqs.everLost, mark)
	for _, r := range h.ledger.at(offset) {
		switch {
		case h.pqs.gone[r.key]:
			continue
		case !r.live():
			h.pqs.gone[r.key] = true
			if h.pqs.unredacted[r.key] {
				h.pqs.redacted[r.key] = true
			}
		case moves:
			h.pqs.moved[r.key], h.pqs.placeless[r.key] = true, h.pqs.placeless[r.key] || h.pqs.unredacted[r.key]
		default:
			continue
		}
		h.pqs.justLost[r.key] = true
		for _, x := range h.indexes {
			if r.last().offset > x.read {
				x.unread[r.key] = true
			}
		}
	}
	for _, x := range h.indexes {
		x.endangered = x.endangered || mark > x.read || x.building && x.interrupted
	}
}

// survives reports whether a transaction outlives prune_archived_to_offset.
func (h *history) survives(transaction, pruned int64) bool {
	return slices.ContainsFunc(h.ledger.at(pruned), func(r record) bool {
		if h.pqs.moved[r.key] {
			r.began.offset = h.pqs.offsets[0]
		}
		return r.live() && !h.pqs.gone[r.key] && r.began.offset == transaction
	})
}

func (h *history) prune() {
	squash := h.oneIn(2)
	choices := slices.DeleteFunc(slices.Clone(h.pqs.offsets), func(offset int64) bool {
		return offset <= h.pqs.lost || offset == h.ledger.head() || h.traceless(offset, squash)
	})
	if len(choices) == 0 {
		return
	}
	// Pruning also destroys the evidence of a redaction.
	for _, key := range slices.Sorted(maps.Keys(h.pqs.unswept)) {
		h.erase(key)
	}
	for _, r := range h.ledger.records() {
		if h.pqs.unredacted[r.key] && !h.pqs.erased[r.key] {
			h.erase(r.key)
		}
	}
	offset := pick(h, choices)
	next := h.pqs.offsets[slices.Index(h.pqs.offsets, offset)+1]
	function, mark := "prune_archived_to_offset", offset
	if squash {
		function, mark = "prune_to_offset", next
	}
	h.note("%s(%d)", function, offset)
	h.source.Owner.Exec(fmt.Sprintf("SELECT %s(%d)", function, offset))
	h.pqs.offsets = slices.DeleteFunc(slices.Clone(h.pqs.offsets), func(held int64) bool {
		return held <= offset && (squash || !h.survives(held, offset))
	})
	h.lose(offset, mark, squash)
	h.pqs.everLost = max(h.pqs.everLost, next-1)
	h.pqs.unmarked = h.pqs.unmarked || h.pqs.dialect34
	if h.pqs.fork != 0 && mark >= h.pqs.fork {
		h.pqs.doubtful, h.pqs.hidReset = true, true
		maps.Copy(h.pqs.unprovable, h.pqs.undone)
	}
}

// blurMark notes that PQS 3.4 looks the same whether it was pruned this far, or up to its first archive or exercise.
func (h *history) blurMark() {
	if !h.pqs.unmarked {
		return
	}
	furthest := h.ledger.head()
	for _, r := range h.ledger.records() {
		if (r.choice != "" || r.ended.offset != 0) && !h.pqs.gone[r.key] {
			furthest = min(furthest, r.last().offset)
		}
	}
	h.pqs.everLost = max(h.pqs.everLost, furthest-1)
	for _, x := range h.indexes {
		x.endangered = x.endangered || furthest-1 > x.read && len(h.pqs.justLost) > 0
	}
}

// showsInPayment reports whether a prune takes the last payment that was read.
func (h *history) showsInPayment(offset int64) bool {
	var paid record
	for _, r := range h.pqs.seen.records() {
		if r.choice == "Pay" {
			paid = r
		}
	}
	fresh := !h.pqs.gone[paid.key] || h.pqs.justLost[paid.key]
	return paid.key != "" && paid.began.offset <= offset && fresh && !h.pqs.undone[paid.key] && h.indexes[1].read == h.pqs.seen.head()
}

// traceless reports whether a prune would take unread records, and leave PQS exactly as a harmless one does. No reader can tell those apart.
func (h *history) traceless(offset int64, squash bool) bool {
	if squash {
		return false
	}
	// Without its seed, PQS 3.4 looks as if it had read the ledger from the beginning.
	if h.pqs.dialect34 && h.pqs.seeded && !h.survives(h.pqs.offsets[0], offset) && len(h.pqs.seen) == 0 {
		return true
	}
	if h.pqs.dialect34 && h.survives(offset, offset) {
		if h.showsInPayment(offset) {
			return false
		}
		return slices.ContainsFunc(h.indexes, func(x *index) bool {
			hole := slices.ContainsFunc(h.pqs.offsets, func(held int64) bool { return held > x.read && held < offset && !h.survives(held, offset) })
			return x.read < offset && !hole
		})
	}
	through, _ := h.ledger.split(offset)
	live := func(l ledger) (keys []string) {
		for _, r := range l.records() {
			if r.live() {
				keys = append(keys, r.key)
			}
		}
		return keys
	}
	return h.pqs.fork != 0 && len(through) == len(h.pqs.seen) && slices.Equal(live(through), live(h.pqs.seen))
}

func (h *history) reset() {
	choices := slices.DeleteFunc(slices.Clone(h.pqs.offsets), func(offset int64) bool {
		// In PQS 3.4, a reset can take the only holes that a prune has left. If nothing that was read is gone, no reader can tell.
		unread := slices.ContainsFunc(h.indexes, func(x *index) bool { return x.read < offset })
		return offset == h.ledger.head() || h.pqs.dialect34 && offset < h.pqs.lost && unread && !h.showsInPayment(offset)
	})
	if len(choices) == 0 {
		return
	}
	offset := max(pick(h, choices), pick(h, choices))
	h.note("reset_to_offset(%d)", offset)
	h.source.Owner.Exec(fmt.Sprintf("SELECT reset_to_offset(%d)", offset))
	// A mark that has just moved to the reset's own offset is also what a reset into pruned history leaves.
	h.pqs.doubtful = h.pqs.doubtful || offset < h.pqs.lost || offset == h.pqs.lost && offset != h.pqs.seenLost || h.pqs.unmarked && offset < h.pqs.everLost
	h.pqs.intoPruned = h.pqs.intoPruned || offset < h.pqs.lost
	undone := h.undo(offset)
	switch h.rand.IntN(3) {
	case 0:
		undone = undone[:max(1+h.rand.IntN(len(undone)), 1+h.rand.IntN(len(undone)))]
		h.note("the same again, up to %d", undone.head())
		if h.oneIn(2) {
			h.widen(undone)
		}
		h.ledger = append(h.ledger, undone...)
		h.deliver(undone)
	case 1:
		h.deliver(h.extend(1 + h.rand.IntN(len(undone)+3)))
	}
}

// undo takes the model back to an offset, and returns the transactions that went.
func (h *history) undo(offset int64) (undone ledger) {
	h.ledger, undone = h.ledger.split(offset)
	h.pqs.offsets = slices.DeleteFunc(h.pqs.offsets, func(held int64) bool { return held > offset })
	h.pqs.lost = min(h.pqs.lost, offset)
	if h.pqs.fork == 0 || offset < h.pqs.fork {
		h.pqs.fork = offset
	}
	for _, tx := range undone {
		for _, r := range tx.begins {
			h.pqs.restore(r.key)
			h.pqs.undone[r.key] = true
		}
		for key := range tx.ends {
			h.pqs.undone[key], h.pqs.stranded[key] = true, h.pqs.gone[key]
		}
	}
	for _, x := range h.indexes {
		x.read = min(x.read, offset)
	}
	return undone
}

// restore notes that a record will be whole if PQS delivers it again.
func (s *pqs) restore(key string) {
	if s.redacted[key] {
		s.unredacted[key] = true
	}
	for _, marks := range []set{s.redacted, s.unswept, s.gone, s.moved, s.placeless, s.stranded} {
		delete(marks, key)
	}
}

// reread drops PQS and fills it again: from a seed, or from the beginning in two halves.
func (h *history) reread() {
	h.settle()
	h.note("drop PQS")
	recreate(h.source, h.pqs.dialect34)
	h.pqs.offsets, h.pqs.lost, h.pqs.seeded, h.pqs.unmarked = nil, 0, false, false
	for _, r := range h.ledger.records() {
		h.pqs.restore(r.key)
	}
	if h.oneIn(2) {
		h.pqs.doubtful = true
		h.extend(h.rand.IntN(4))
		h.seed(pick(h, h.ledger).Offset)
		h.settle()
		return
	}
	if h.oneIn(2) {
		h.widen(h.ledger)
	}
	first, rest := h.ledger.split(pick(h, h.ledger).Offset - 1)
	h.deliver(first)
	h.expectDiverged()
	h.deliver(rest)
	for _, x := range h.indexes {
		x.building = true
	}
	h.settle()
}

func recreate(p *harness.Project, dialect34 bool) {
	if dialect34 {
		p.RecreateStore(harness.Dialect34)
	} else {
		p.RecreateStore()
	}
	register(p)
}

func (h *history) redact() {
	choices := slices.DeleteFunc(h.ledger.records(), func(r record) bool {
		return h.pqs.gone[r.key] || h.pqs.redacted[r.key] || r.choice == "" && r.ended.offset == 0
	})
	if len(choices) == 0 {
		return
	}
	r := pick(h, choices)
	h.note("PQS redacts %s", r.key)
	if r.choice == "" {
		h.source.Owner.Exec("SELECT redact_contract($1, 'request')", r.key)
	} else {
		h.source.Owner.Exec(fmt.Sprintf("SELECT redact_exercise((%d, %d)::event_id, 'request')", r.began.offset, r.began.node))
	}
	h.pqs.redacted[r.key], h.pqs.unswept[r.key] = true, true
}
