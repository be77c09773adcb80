package model_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// These histories change everything that lies between the ledger and a subscriber: filters, their names and
// parameters, the subscription, and the database itself. `verify` judges the tables, and the tables judge the readers.

const stepsWithSubscribers = 16

// A draft is a filter as its author has it now.
type draft struct {
	view
	// renamedFrom is empty until it has been renamed. skipped is the owner that its where leaves out.
	renamedFrom, skipped string
	// amount is that column's expression, with %s for the payload or the argument.
	amount string
	wider  bool
	// items is how many rows `each` makes of a record before where drops the second, or 0 without it.
	items int
}

func (d draft) filter() string {
	record, where := ".payload", fmt.Sprintf(".template_fqn == %q", iou)
	if d.source == "exercises" {
		record, where = ".argument", `.choice != "Sign" and .choice != "{{SKIPPED}}"`
	}
	text := ""
	if d.items > 0 {
		text, where = fmt.Sprintf("each = 'range(%d)'\n", d.items), where+" and .item != 1"
	}
	text += fmt.Sprintf("name = %q\nsource = %q\nversion = 2\non_error = 'skip'\nwhere = '%s and %s.owner != %q'\n", d.name, d.source, where, record, d.skipped)
	if d.renamedFrom != "" {
		text += fmt.Sprintf("renamed_from = %q\n", d.renamedFrom)
	}
	text += "[select]\namount = '" + fmt.Sprintf(d.amount, record) + "'\n"
	if d.wider {
		text += "owner = '" + record + ".owner'\n"
	}
	return text
}

type subscribed struct {
	*history
	drafts []draft
	// restore is nil until a backup has been taken. It returns whether more than the ledger's growth has been lost.
	restore func() (amended bool)
	// amendments counts what has made readers take something back.
	amendments int
}

func TestHistoriesWithSubscribers(t *testing.T) {
	eachSeed(t, func(h *history) {
		h.p, h.pqs = harness.New(h.t), newPQS(false)
		h.source = h.p
		register(h.p)
		h.p.Params["SKIPPED"] = "carol"
		s := &subscribed{history: h}
		for _, source := range []string{"exercises", pick(h, []string{"lifecycle", "active"}), pick(h, []string{"creates", "archives"})} {
			s.drafts = append(s.drafts, draft{view: view{name: "of_" + source, source: source}, skipped: "{{SKIPPED}}", amount: "decimal(%s.amount)", items: h.number % 2 * 3})
		}
		s.install()
		s.deliver(s.extend(6))
		s.refresh()
		s.subscribe(s.names()...)
		moves := []func(){
			s.grow, s.grow, s.grow, s.settle, s.settle, s.settle, s.reset, s.redact, s.erase, s.prune,
			s.editWhere, s.editColumn, s.editEach, s.setParameter, s.rename, s.resubscribe, s.resubscribe, s.backUpOrRestore, s.backUpOrRestore,
		}
		for range stepsWithSubscribers {
			pick(h, moves)()
			s.stirReaders()
		}
		s.refresh()
		s.checkClient(s.views())
		s.checkReceiver(s.views())
	})
}

func (s *subscribed) views() (views []view) {
	for _, d := range s.drafts {
		views = append(views, d.view)
	}
	return views
}

func (s *subscribed) names() (names []string) {
	for _, d := range s.drafts {
		names = append(names, d.name)
	}
	return names
}

func (s *subscribed) install() {
	for _, d := range s.drafts {
		s.p.WriteFilters(d.filter())
	}
	s.p.Install()
}

// refresh answers whatever holds up an index.
func (s *subscribed) refresh() {
	for round := 0; ; round++ {
		s.note("refresh")
		err := s.p.TryRefresh(runtime.RefreshOptions{Window: pick(s.history, []int{0, 2})})
		statuses := s.statuses()
		name := slices.IndexFunc(s.names(), func(name string) bool { return statuses[name].State != "live" || statuses[name].Next != nil })
		if name < 0 {
			s.must(err)
			s.verify(statuses)
			return
		}
		status := statuses[s.names()[name]]
		s.amendments++
		switch {
		case round == 12:
			s.t.Fatalf("no answer lets %s go on: %+v, next %+v", status.Name, status, status.Next)
		case status.State == "gap" || status.State == "diverged" || nextState(status) == "gap":
			s.operate("resume", status.Name, "--accept-gap")
		case status.Next != nil && strings.Contains(status.Next.Message, "cindex promote"):
			s.operate("promote", status.Name)
		default:
			s.operate("resume", status.Name, "--discard-rows")
		}
	}
}

func (s *subscribed) operate(command ...string) {
	s.note("cindex %s", strings.Join(command, " "))
	s.p.Run(command...)
}

func (s *subscribed) settle() {
	s.refresh()
	if s.oneIn(2) {
		s.checkClient(s.views())
	}
	if s.readers.server != nil {
		s.checkReceiver(s.views())
	}
}

func (s *subscribed) reset() {
	choices := slices.DeleteFunc(slices.Clone(s.pqs.offsets), func(offset int64) bool { return offset == s.ledger.head() || offset <= s.pqs.lost })
	if len(choices) > 0 {
		offset := pick(s.history, choices)
		s.note("reset_to_offset(%d)", offset)
		s.p.Owner.Exec(fmt.Sprintf("SELECT reset_to_offset(%d)", offset))
		s.undo(offset)
		s.deliver(s.extend(s.rand.IntN(4)))
		s.amendments++
	}
}

func (s *subscribed) redact() {
	s.history.redact()
	s.amendments++
}

func (s *subscribed) erase() {
	choices := slices.DeleteFunc(s.ledger.records(), func(r record) bool { return r.began.offset <= s.pqs.lost })
	if len(choices) > 0 {
		s.history.erase(pick(s.history, choices).key)
		s.amendments++
	}
}

// prune takes from PQS what every index has read.
func (s *subscribed) prune() {
	choices := slices.DeleteFunc(slices.Clone(s.pqs.offsets), func(offset int64) bool { return offset <= s.pqs.lost || offset == s.ledger.head() })
	if len(choices) > 0 {
		s.refresh()
		offset := pick(s.history, choices)
		s.note("prune_archived_to_offset(%d)", offset)
		s.p.Owner.Exec(fmt.Sprintf("SELECT prune_archived_to_offset(%d)", offset))
		s.lose(offset, offset, false)
	}
}

func (s *subscribed) edit(change func(*draft)) {
	d := &s.drafts[s.rand.IntN(len(s.drafts))]
	change(d)
	s.note("the filter becomes %+v", *d)
	s.install()
	s.amendments++
}

func (s *subscribed) editWhere() {
	s.edit(func(d *draft) { d.skipped = pick(s.history, []string{"alice", "bob", "nobody", "{{SKIPPED}}"}) })
}

func (s *subscribed) editEach() {
	s.edit(func(d *draft) { d.items = s.rand.IntN(5) })
}

func (s *subscribed) editColumn() {
	s.edit(func(d *draft) {
		d.wider, d.amount = s.oneIn(2), pick(s.history, []string{"decimal(%s.amount)", `decimal(%s.amount + "0")`, "%s.amount"})
	})
}

func (s *subscribed) setParameter() {
	s.p.Params["SKIPPED"] = pick(s.history, []string{"alice", "bob", "carol"})
	s.applyParameter()
	s.amendments++
}

func (s *subscribed) applyParameter() {
	s.stopServer()
	s.note("SKIPPED is %s", s.p.Params["SKIPPED"])
	_, err := s.p.Database().SetParameters(s.t.Context(), s.p.Params)
	s.must(err)
}

func (s *subscribed) rename() {
	s.edit(func(d *draft) {
		s.stopServer()
		s.p.RemoveFilter(d.name)
		first, _, _ := strings.Cut(d.name, "__")
		s.serial++
		d.renamedFrom, d.name = d.name, fmt.Sprint(first, "__", s.serial)
		if i := slices.Index(s.readers.subscription.Indexes, d.renamedFrom); i >= 0 {
			s.readers.subscription.Indexes[i] = d.name
		}
	})
}

func (s *subscribed) resubscribe() {
	s.stopServer()
	subscription := &s.readers.subscription
	subscription.Parties = pick(s.history, [][]string{nil, {"alice"}, {"bob"}, {"alice", "carol"}})
	subscription.Indexes = s.names()[s.rand.IntN(2):]
	s.note("the subscription is to %v, for %v", subscription.Indexes, subscription.Parties)
	s.amendments++
}

func (s *subscribed) backUpOrRestore() {
	s.stopServer()
	if s.restore == nil {
		s.backUp()
		return
	}
	s.note("restore")
	amended := s.restore()
	s.p.Migrate()
	s.applyParameter()
	s.deliver(s.extend(s.rand.IntN(4)))
	s.refresh()
	// The database cannot know of what readers were told to take back after the backup. The manual has them start over then.
	if amended {
		s.note("the readers start over")
		s.startOver()
	}
}

func (s *subscribed) backUp() {
	s.refresh()
	s.checkReceiver(s.views())
	s.stopServer()
	s.note("back up")
	restore, ledger, held, amendments := s.p.Backup(), slices.Clone(s.ledger), s.pqs, s.amendments
	held.offsets = slices.Clone(held.offsets)
	held.gone, held.redacted = maps.Clone(held.gone), maps.Clone(held.redacted)
	s.restore = func() bool {
		restore()
		s.ledger, s.pqs, s.restore = ledger, held, nil
		return s.amendments != amendments
	}
}
