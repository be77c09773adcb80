package serve_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var everyone = []string{"alice", "bob", "carol", `d'a"v,e\`, "NULL"}

const lastOffset = 60

type contract struct {
	id, owner              string
	amount                 int
	signatories, observers []string
	created, archived      int64
}

func (c *contract) liveAt(offset int64) bool {
	offset = cmp.Or(offset, lastOffset)
	return c.created <= offset && (c.archived == 0 || c.archived > offset)
}

type exercise struct {
	id                     string
	on                     *contract
	amount                 int
	witnesses, controllers []string
	consuming, rejected    bool
	offset                 int64
}

// scopeModel is a ledger as Canton's privacy rules describe it. It knows nothing of _readers.
type scopeModel struct {
	contracts []*contract
	exercises []exercise
}

func some(random *rand.Rand, least, most int) []string {
	parties := slices.Clone(everyone)
	random.Shuffle(len(parties), func(i, j int) { parties[i], parties[j] = parties[j], parties[i] })
	return slices.Clip(parties[:least+random.IntN(most-least+1)])
}

func randomScopedLedger(random *rand.Rand) (m scopeModel, ledger []harness.Transaction) {
	for offset := int64(1); offset <= lastOffset; offset++ {
		live := slices.DeleteFunc(slices.Clone(m.contracts), func(c *contract) bool { return c.archived != 0 })
		if len(live) == 0 || random.IntN(5) < 2 {
			ledger = append(ledger, harness.Tx(offset, m.create(random, offset)))
		} else {
			ledger = append(ledger, harness.Tx(offset, m.exercise(random, offset, live[random.IntN(len(live))])))
		}
	}
	return m, ledger
}

func (m *scopeModel) create(random *rand.Rand, offset int64) harness.Event {
	c := &contract{
		id: fmt.Sprintf("c%02d", offset), owner: some(random, 1, 1)[0], amount: random.IntN(10),
		signatories: some(random, 1, 2), created: offset,
	}
	c.observers = slices.DeleteFunc(some(random, 0, 3), func(party string) bool { return slices.Contains(c.signatories, party) })
	m.contracts = append(m.contracts, c)
	return harness.Create(template, c.id, fmt.Sprintf(`{"owner": %q, "amount": %d}`, c.owner, c.amount)).
		SignedBy(c.signatories...).ObservedBy(c.observers...)
}

func (m *scopeModel) exercise(random *rand.Rand, offset int64, on *contract) harness.Event {
	e := exercise{
		id: fmt.Sprintf("e%02d", offset), on: on, amount: random.IntN(10), witnesses: some(random, 1, 2), controllers: some(random, 1, 1),
		consuming: random.IntN(4) == 0, rejected: random.IntN(5) == 0, offset: offset,
	}
	m.exercises = append(m.exercises, e)
	amount := fmt.Sprint(e.amount)
	if e.rejected {
		amount = `"no number"`
	}
	event := harness.Exercise(template, "Use", on.id, fmt.Sprintf(`{"id": %q, "amount": %s}`, e.id, amount), `{}`)
	if e.consuming {
		on.archived, event = offset, event.Consuming()
		event.Choice = "Spend"
	}
	return event.WitnessedBy(e.witnesses...).ControlledBy(e.controllers...)
}

// viewer is who asks. An auditor sees only what one of its parties both observes and may read.
type viewer struct {
	parties []string
	auditor bool
}

func (v viewer) sees(c *contract, informed ...[]string) bool {
	return slices.ContainsFunc(v.parties, func(party string) bool {
		return slices.Contains(slices.Concat(informed...), party) && (!v.auditor || slices.Contains(c.observers, party))
	})
}

func (v viewer) seesExercise(e exercise) bool {
	return v.sees(e.on, e.witnesses, e.controllers, e.on.signatories) || e.consuming && v.sees(e.on, e.on.observers)
}

// question asks an index for the rows of at least some amount, as of an offset unless that is zero.
type question struct {
	index      string
	least      int
	asOf       int64
	descending bool
	// byTime asks for asOf by its transaction's time.
	byTime bool
}

func (q question) time() string { return harness.Tx(q.asOf).EffectiveAt.Format(time.RFC3339) }

// key is the column that names a row.
func (q question) key() string {
	if q.index == "balances" || q.index == "supply" {
		return "owner"
	}
	return "id"
}

// answer gives "key|amount" for each row, by key.
func (m scopeModel) answer(v viewer, q question) (rows []string) {
	amounts := map[string]int{}
	for _, c := range m.contracts {
		switch {
		case !v.sees(c, c.signatories, c.observers):
		case q.index == "notes" && c.created <= cmp.Or(q.asOf, lastOffset):
			amounts[c.id] = c.amount
		case q.index == "balances" && c.liveAt(q.asOf) && !v.auditor && slices.Contains(v.parties, c.owner) &&
			slices.Contains(slices.Concat(c.signatories, c.observers), c.owner):
			amounts[c.owner] += c.amount
		}
	}
	for _, e := range m.exercises {
		if q.index == "uses" && !e.rejected && v.seesExercise(e) && e.offset <= cmp.Or(q.asOf, lastOffset) {
			amounts[e.id] = e.amount
		}
	}
	for _, key := range slices.Sorted(maps.Keys(amounts)) {
		if amounts[key] >= q.least {
			rows = append(rows, fmt.Sprintf("%s|%d", key, amounts[key]))
		}
	}
	return rows
}

// totals gives "amount|rows" for each amount of an answer.
func (m scopeModel) totals(v viewer, q question) (rows []string) {
	counts := map[string]int{}
	for _, row := range m.answer(v, q) {
		counts[row[strings.LastIndex(row, "|")+1:]]++
	}
	for amount, count := range counts {
		rows = append(rows, fmt.Sprintf("%s|%d", amount, count))
	}
	return rows
}

// used gives the notes with a use of at least some amount.
func (m scopeModel) used(v viewer, least int) (ids []string) {
	for _, c := range m.contracts {
		if v.sees(c, c.signatories, c.observers) &&
			slices.ContainsFunc(m.exercises, func(e exercise) bool { return e.on == c && !e.rejected && e.amount >= least && v.seesExercise(e) }) {
			ids = append(ids, c.id)
		}
	}
	return ids
}

// rejects gives the offsets of the skipped records.
func (m scopeModel) rejects(v viewer) (offsets []string) {
	for _, e := range m.exercises {
		if e.rejected && !v.auditor && v.seesExercise(e) {
			offsets = append(offsets, fmt.Sprint(e.offset))
		}
	}
	return offsets
}

// related gives "id|first use|whether there are more" for each note.
func (m scopeModel) related(v viewer) (rows []string) {
	for _, c := range m.contracts {
		var uses []string
		for _, e := range m.exercises {
			if e.on == c && !e.rejected && v.seesExercise(e) {
				uses = append(uses, e.id)
			}
		}
		if v.sees(c, c.signatories, c.observers) {
			rows = append(rows, fmt.Sprintf("%s|%s|%t", c.id, cmp.Or(uses...), len(uses) > 1))
		}
	}
	return rows
}
