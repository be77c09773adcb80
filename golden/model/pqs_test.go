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
	// offsets are those of the transactions that it holds.
	offsets []int64
	// lost is the offset up to which it may lack history, and everLost the highest that this has been.
	lost, everLost int64
	// patched is what everLost was when it was last seeded again, and zero once it has read everything again.
	patched int64
	// gone records were deleted, and moved ones have their create at a later offset. Regained ones were delivered again since.
	gone, moved, regained set
	// stranded contracts were pruned, and then lost their archive to a reset.
	stranded set
	// redacted records are so now, and unswept ones since the last refresh. Restored
	// ones were delivered again in clear. Erased ones were redacted through cindex.
	redacted, unswept, restored, erased set

	// Since the last whole refresh: the lowest point of a reset (0 for none), whether
	// it pruned, and whether it can no longer deliver all that a rewind might take.
	fork             int64
	pruned, doubtful bool
}

func newPQS(dialect34 bool) pqs {
	return pqs{
		dialect34: dialect34, gone: set{}, moved: set{}, regained: set{}, stranded: set{},
		redacted: set{}, unswept: set{}, restored: set{}, erased: set{},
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
		h.p.Ingest(lines...)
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
	h.p.Seed(seed)
	h.pqs.offsets = []int64{offset}
	h.lose(offset, offset, true)
	_, after := h.ledger.split(offset)
	h.deliver(after)
}

// lose notes that PQS lacks what had finished by an offset, and says so of everything up to mark.
func (h *history) lose(offset, mark int64, moves bool) {
	h.pqs.lost, h.pqs.pruned = max(h.pqs.lost, mark), true
	h.pqs.everLost = max(h.pqs.everLost, mark)
	for _, r := range h.ledger.at(offset) {
		switch {
		case !r.live():
			h.pqs.gone[r.key] = true
		case moves:
			h.pqs.moved[r.key] = true
		default:
			continue
		}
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
	squash, limit := h.oneIn(2), h.ledger.head()-1
	// Pruning across a reset that cindex has not seen would destroy the only evidence of it.
	if h.pqs.fork != 0 {
		limit = h.pqs.fork - 1
	}
	choices := slices.DeleteFunc(slices.Clone(h.pqs.offsets), func(offset int64) bool {
		// PQS 3.4 shows how far it has pruned only by the transactions that it deleted.
		return offset <= h.pqs.lost || offset > limit || h.pqs.dialect34 && !squash && h.survives(offset, offset)
	})
	if len(choices) == 0 {
		return
	}
	// Pruning also destroys the evidence of a redaction.
	for _, key := range slices.Sorted(maps.Keys(h.pqs.unswept)) {
		h.erase(key)
	}
	offset := pick(h, choices)
	next := h.pqs.offsets[slices.Index(h.pqs.offsets, offset)+1]
	function, mark := "prune_archived_to_offset", offset
	if squash {
		function, mark = "prune_to_offset", next
	}
	h.note("%s(%d)", function, offset)
	h.p.Owner.Exec(fmt.Sprintf("SELECT %s(%d)", function, offset))
	h.pqs.offsets = slices.DeleteFunc(slices.Clone(h.pqs.offsets), func(held int64) bool {
		return held <= offset && (squash || !h.survives(held, offset))
	})
	h.lose(offset, mark, squash)
	h.pqs.everLost = max(h.pqs.everLost, next-1)
	h.pqs.doubtful = h.pqs.doubtful || h.pqs.fork != 0
}

func (h *history) reset() {
	choices := slices.DeleteFunc(slices.Clone(h.pqs.offsets), func(offset int64) bool {
		// A reset into pruned history erases every trace of the pruning in PQS 3.4.
		// Positions that stand in for lost ones cannot be rewound, and a new seed does not bring the true ones back.
		return offset == h.ledger.head() || h.pqs.dialect34 && offset < h.pqs.lost || offset < h.pqs.patched
	})
	if len(choices) == 0 {
		return
	}
	offset := max(pick(h, choices), pick(h, choices))
	h.note("reset_to_offset(%d)", offset)
	h.p.Owner.Exec(fmt.Sprintf("SELECT reset_to_offset(%d)", offset))
	intoPruned := offset < h.pqs.lost
	h.pqs.doubtful = h.pqs.doubtful || intoPruned || h.pqs.pruned && h.pqs.lost > 0
	undone := h.undo(offset)
	switch refill := h.rand.IntN(3); {
	case refill == 0 && !intoPruned:
		undone = undone[:max(1+h.rand.IntN(len(undone)), 1+h.rand.IntN(len(undone)))]
		h.note("the same again, up to %d", undone.head())
		h.ledger = append(h.ledger, undone...)
		h.deliver(undone)
	case refill == 1:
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
		}
	}
	for _, r := range h.ledger.records() {
		if r.live() && h.pqs.gone[r.key] {
			h.pqs.stranded[r.key] = true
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
		s.restored[key] = true
	}
	if s.gone[key] || s.moved[key] {
		s.regained[key] = true
	}
	for _, marks := range []set{s.redacted, s.unswept, s.gone, s.moved} {
		delete(marks, key)
	}
}

// reread drops PQS and fills it again: from a seed, or from the beginning in two halves.
func (h *history) reread() {
	h.settle()
	h.note("drop PQS")
	recreate(h.p, h.pqs.dialect34)
	h.pqs.offsets, h.pqs.lost, h.pqs.patched = nil, 0, h.pqs.everLost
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
	first, rest := h.ledger.split(pick(h, h.ledger).Offset - 1)
	h.deliver(first)
	h.expectDiverged()
	h.deliver(rest)
	// A reading that begins with a seed numbers its transactions differently.
	h.pqs.doubtful, h.pqs.patched = h.pqs.everLost > 0, 0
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
		h.p.Owner.Exec("SELECT redact_contract($1, 'request')", r.key)
	} else {
		h.p.Owner.Exec(fmt.Sprintf("SELECT redact_exercise((%d, %d)::event_id, 'request')", r.began.offset, r.began.node))
	}
	h.pqs.redacted[r.key], h.pqs.unswept[r.key] = true, true
}
