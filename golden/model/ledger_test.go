package model_test

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	iou   = "app:Main:Iou"
	asset = "api:V1:Asset"
)

// A record is a contract or an exercise, as it truly happened.
type record struct {
	// key is a contract's id, or CONTRACT@OFFSET:NODE.
	key, contract string
	// choice is empty for a contract.
	choice        string
	owner, amount string
	hasView       bool
	witnessed     bool
	began, ended  position
}

// A position is zero when the event has not happened.
type position struct {
	offset int64
	node   int
}

func (r record) bad() bool {
	_, err := strconv.Atoi(r.amount)
	return err != nil
}

func (r record) divulged() bool { return r.witnessed || r.began.offset == r.ended.offset }
func (r record) live() bool     { return r.choice == "" && !r.witnessed && r.ended.offset == 0 }

func (r record) last() position {
	if r.ended.offset != 0 {
		return r.ended
	}
	return r.began
}

func (r record) create() harness.Event {
	payload := fmt.Sprintf(`{"owner": %q, "amount": %q}`, r.owner, r.amount)
	event := harness.Create(iou, r.contract, payload).SignedBy(r.owner)
	if r.hasView {
		event = event.WithView(asset, payload)
	}
	if r.witnessed {
		event = event.WitnessedBy("walter")
	}
	return event
}

func (r record) exercise() harness.Event {
	return harness.Exercise(iou, r.choice, r.contract, fmt.Sprintf(`{"owner": %q, "amount": %q}`, r.owner, r.amount), "{}").
		ControlledBy(r.owner).WitnessedBy(r.owner)
}

type transaction struct {
	harness.Transaction
	// begins holds the records that start here, and ends the nodes that archive contracts.
	begins []record
	ends   map[string]int
}

type ledger []transaction

func (l ledger) head() int64 {
	if len(l) == 0 {
		return 0
	}
	return l[len(l)-1].Offset
}

// split returns the transactions up to an offset, and those after it.
func (l ledger) split(offset int64) (through, after ledger) {
	n := 0
	for n < len(l) && l[n].Offset <= offset {
		n++
	}
	return slices.Clone(l[:n]), slices.Clone(l[n:])
}

// at returns the records as they stood at an offset, oldest first.
func (l ledger) at(offset int64) (records []record) {
	through, _ := l.split(offset)
	for _, tx := range through {
		records = append(records, tx.begins...)
		for i, r := range records {
			if node, ends := tx.ends[r.key]; ends {
				records[i].ended = position{tx.Offset, node}
			}
		}
	}
	return records
}

func (l ledger) records() []record { return l.at(l.head()) }

// effectiveAt puts six offsets into an hour.
func effectiveAt(offset int64) time.Time {
	return time.Date(2026, 1, 1, 0, 10*int(offset), 0, 0, time.UTC)
}

// invent makes up the ledger's next transaction.
func (h *history) invent() transaction {
	offset := h.ledger.head() + pick(h, []int64{1, 1, 2, 7})
	tx := transaction{ends: map[string]int{}}
	live := slices.DeleteFunc(h.ledger.records(), func(r record) bool { return !r.live() || h.pqs.gone[r.key] })
	var events []harness.Event
	count := 1 + h.rand.IntN(4)
	if h.stays && h.oneIn(5) {
		// A contract that no index reads passes through. TestReassignments plays those that they do read.
		h.serial++
		id := fmt.Sprint("guest", h.serial)
		count, events = 0, []harness.Event{harness.Create("app:Main:Guest", id, "{}").AssignedTo("B", 1), harness.Unassign("app:Main:Guest", id, "B", 2)}
	}
	for range count {
		h.serial++
		r := record{owner: pick(h, []string{"alice", "bob", "carol"}), amount: strconv.Itoa(h.serial), began: position{offset, len(events)}}
		if h.oneIn(8) {
			r.amount = "bad" + r.amount
		}
		kind := pick(h, []string{"create", "create", "create", "archive", "Close", "Pay", "Sign"})
		if kind == "create" || len(live) == 0 {
			r.key = fmt.Sprint("c", h.serial)
			r.contract, r.hasView, r.witnessed = r.key, h.oneIn(2), h.oneIn(8)
			events, tx.begins = append(events, r.create()), append(tx.begins, r)
			if r.live() {
				live = append(live, r)
			}
			continue
		}
		target := h.rand.IntN(len(live))
		r.contract, r.choice = live[target].key, kind
		r.key = fmt.Sprintf("%s@%d:%d", r.contract, offset, r.began.node)
		event := r.exercise()
		switch kind {
		case "archive":
			event = harness.Archive(iou, r.contract)
		case "Close":
			event = event.Consuming()
		}
		if kind != "archive" {
			tx.begins = append(tx.begins, r)
		}
		if event.Archives() {
			tx.ends[r.contract] = r.began.node
			live = slices.Delete(live, target, target+1)
		}
		events = append(events, event)
	}
	tx.Transaction = harness.Tx(offset, events...)
	tx.ID, tx.EffectiveAt = fmt.Sprint("tx-", h.serial), effectiveAt(offset)
	return tx
}

// widen gives some transactions more records, as when the participant hosts more parties.
func (h *history) widen(transactions ledger) {
	h.pqs.widened = true
	for range 1 + h.rand.IntN(2) {
		tx := &transactions[h.rand.IntN(len(transactions))]
		tx.Events, tx.begins = slices.Clone(tx.Events), slices.Clone(tx.begins)
		add := func(r record, event harness.Event) {
			event.NodeID = r.began.node
			tx.Events, tx.begins = append(tx.Events, event), append(tx.begins, r)
			h.note("  %d also has %s", tx.Offset, r.key)
		}
		h.serial += 2
		id := fmt.Sprint("c", h.serial)
		contract := record{key: id, contract: id, owner: "dave", amount: strconv.Itoa(h.serial), hasView: true, began: position{tx.Offset, len(tx.Events)}}
		add(contract, contract.create())
		if h.oneIn(2) {
			pay := record{contract: id, choice: "Pay", owner: "dave", amount: strconv.Itoa(h.serial - 1), began: position{tx.Offset, len(tx.Events)}}
			pay.key = fmt.Sprintf("%s@%d:%d", id, tx.Offset, pay.began.node)
			add(pay, pay.exercise())
		}
	}
}

// extend adds transactions to the ledger, and not yet to PQS.
func (h *history) extend(count int) (added ledger) {
	for range count {
		tx := h.invent()
		h.ledger, added = append(h.ledger, tx), append(added, tx)
		line := fmt.Sprintf("  %d:", tx.Offset)
		for _, e := range tx.Events {
			line += fmt.Sprintf(" %s%s(%s)", e.Type[:2], e.Choice, e.ContractID)
		}
		h.note("%s", line)
	}
	return added
}
