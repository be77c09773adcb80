package serve_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var feeds = flag.Uint64("feeds", 1, "how many random ledgers to follow the events of")

// feedModel is the ledger as the events that it should give, and what one reader has made of the feed.
type feedModel struct {
	// corrected is where the ledger stood at the last redaction. An id up to there may be refused as a position.
	corrected int64
	*harness.Project
	random       *rand.Rand
	offset       int64
	contracts    int
	want, mirror []event
}

func (m *feedModel) live() (ids []string) {
	for _, e := range m.want {
		if e.Index == "ious" && e.Kind == "created" {
			ids = append(ids, e.Contract)
		} else if e.Kind == "archived" {
			ids = slices.DeleteFunc(ids, func(id string) bool { return id == e.Contract })
		}
	}
	return ids
}

func (m *feedModel) transaction() harness.Transaction {
	m.offset += 1 + m.random.Int64N(3)
	var events []harness.Event
	add := func(id, kind string, indexes ...string) {
		for _, index := range indexes {
			m.want = append(m.want, event{Offset: m.offset, Index: index, Kind: kind, Contract: id})
		}
	}
	for range 1 + m.random.IntN(3) {
		if live := m.live(); len(live) > 0 && m.random.IntN(2) == 0 {
			id := live[m.random.IntN(len(live))]
			events = append(events, pay(id, "alice"))
			add(id, "exercised", "pays")
			add(id, "archived", "ended", "ious", "open")
			// A contract that ends in the transaction that made it is never active.
			if slices.ContainsFunc(m.want, func(e event) bool { return e.Contract == id && e.Kind == "created" && e.Offset == m.offset }) {
				m.want = slices.DeleteFunc(m.want, func(e event) bool { return e.Contract == id && e.Index == "open" })
			}
			continue
		}
		m.contracts++
		id := fmt.Sprintf("c:%d.", m.contracts)
		events = append(events, signedIou(id, "alice"))
		add(id, "created", "ious", "made", "open")
	}
	transaction := harness.Tx(m.offset, events...)
	transaction.ID += fmt.Sprint("-", m.random.Uint32())
	return transaction
}

func (m *feedModel) step(t *testing.T) {
	switch roll := m.random.IntN(6); {
	case roll == 0 && len(m.want) > 0:
		m.offset = m.want[m.random.IntN(len(m.want))].Offset
		m.Owner.Exec(fmt.Sprintf("SELECT reset_to_offset(%d)", m.offset))
		m.want = slices.DeleteFunc(m.want, func(e event) bool { return e.Offset > m.offset })
	case roll == 1 && len(m.live()) > 1:
		m.Refresh()
		id := m.live()[0]
		if _, err := m.Database().Redact(t.Context(), id); err != nil {
			t.Fatal(err)
		}
		m.want, m.corrected = slices.DeleteFunc(m.want, func(e event) bool { return e.Contract == id }), max(m.corrected, m.offset)
	default:
		m.Ingest(m.transaction(), m.transaction())
	}
	m.Refresh()
}

func TestFeedAgreesWithModel(t *testing.T) {
	t.Parallel()
	for seed := range *feeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := &feedModel{Project: harness.New(t), random: rand.New(rand.NewPCG(seed, 8))}
			m.Ingest(m.transaction())
			m.Install(contracts("ious", "lifecycle", ""), contracts("open", "active", ""), contracts("made", "creates", ""), contracts("ended", "archives", ""), pays)
			server, cursor, undone := m.Serve(), "", map[string]bool{}
			for range 16 {
				if m.step(t); m.random.IntN(3) == 0 {
					continue
				}
				var news []event
				news, cursor = drain(t, server, fmt.Sprint("limit=", 2+m.random.IntN(12)), cursor)
				m.apply(t, news, undone)
				m.compare(t, server)
			}
		})
	}
}

// apply does what a consumer should: it forgets what a rewind or a retraction undid.
func (m *feedModel) apply(t *testing.T, news []event, undone map[string]bool) {
	for _, e := range news {
		if undone[e.ID] {
			t.Fatalf("the id %s came again after a reset", e.ID)
		}
		if e.Kind != "rewound" && e.Kind != "retracted" {
			m.mirror = append(m.mirror, e)
			continue
		}
		m.mirror = slices.DeleteFunc(m.mirror, func(old event) bool {
			undone[old.ID] = old.Index == e.Index && (e.Kind == "rewound" && old.Offset > e.Offset || old.Contract == e.Contract)
			return undone[old.ID]
		})
	}
}

func (m *feedModel) compare(t *testing.T, server *harness.Server) {
	var want []string
	for _, e := range m.want {
		want = append(want, e.String())
	}
	expectEvents(t, m.mirror, want...)
	whole, _ := drain(t, server, "limit=1000", "")
	expectEvents(t, whole, want...)
	for i, e := range whole {
		if e.ID != m.mirror[i].ID || e.Index == "ious" && e.Document["event"] != e.Kind {
			t.Fatalf("%s has the id %s, which was %s, and the document %v", e, e.ID, m.mirror[i].ID, e.Document)
		}
	}
	if len(whole) > 0 {
		i := m.random.IntN(len(whole))
		if whole[i].Offset <= m.corrected && server.Get("/v1/events?after="+whole[i].ID).Status == http.StatusGone {
			return
		}
		rest, _ := drain(t, server, "limit=1000", whole[i].ID)
		expectEvents(t, rest, want[i+1:]...)
	}
}
