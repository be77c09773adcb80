// Package model_test plays seeded, synthetic histories against cindex and against
// a model in plain Go. There is one rule: what is served as current equals the model.
// A client and a webhook's receiver apply every event, and must then hold what the tables hold.
//
// The model has three layers: the ledger as it truly happened, what PQS still holds
// of it, and for each index what PQS lost before the index could read it. A new kind
// of index is one more entry in indexes. A new thing that can happen is one in steps.
package model_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var (
	histories = flag.Int("histories", 6, "how many histories each test plays")
	firstSeed = flag.Int("seed", 1, "the seed of the first history")
)

const stepsInHistory = 24

func TestMain(m *testing.M) { harness.Main(m) }

// A history is one run: a database, and the model of it.
type history struct {
	t *testing.T
	// source has PQS. It is p, unless p's store is a copy, which sync brings up to date.
	p, source *harness.Project
	sync      func()
	// stays has PQS upgrade itself, at some point, to the schema with several synchronizers.
	stays bool
	// strict reads only what is served as current.
	strict func() *harness.Session
	rand   *rand.Rand
	log    []string
	// number is the seed.
	number int

	ledger  ledger
	pqs     pqs
	indexes []*index
	readers *readers
	// changes counts the filter changes that are installed.
	changes int
	// serial makes ids unique, also across resets.
	serial int
	// asked is set once an operator had to decide something, and stopped while an index is not live.
	asked, stopped bool
}

func TestHistories(t *testing.T) {
	var played, asked, halted atomic.Int64
	t.Cleanup(func() {
		t.Logf("of %d histories, %d needed an operator because PQS had lost something, and %d ended with an index halted on a bad record",
			played.Load(), asked.Load(), halted.Load())
	})
	eachSeed(t, func(h *history) {
		h.pqs, h.indexes = newPQS(h.number%3 == 0), newIndexes()
		h.stays = h.number%3 == 2
		h.open(installed[h.pqs.dialect34], h.number%4 < 2)
		h.note("PQS 3.4: %t, with stays: %t", h.pqs.dialect34, h.stays)
		if h.number%5 == 0 {
			h.p.Admin.Exec(fmt.Sprintf("ALTER ROLE %s IN DATABASE %s SET session_replication_role = replica", harness.Role, h.p.Admin.Value("SELECT current_database()")))
		}
		h.begin()
		// The index of signatures is left out, since a subscription waits for one that has halted.
		h.subscribe("ious", "payments", "assets", "holdings")
		for range stepsInHistory {
			h.step()
			if h.stirReaders(); h.readers.rand.IntN(2) == 0 {
				h.sync()
			}
		}
		h.settle()
		h.checkClient(h.views())
		h.checkReceiver(h.views())
		for count, counted := range map[*atomic.Int64]bool{&played: true, &asked: h.asked, &halted: h.stopped} {
			if counted {
				count.Add(1)
			}
		}
	})
}

func newHistory(t *testing.T, seed int) *history {
	h := &history{t: t, number: seed, sync: func() {}, rand: rand.New(rand.NewPCG(uint64(seed), 0))}
	h.strict = sync.OnceValue(func() *harness.Session { return h.p.Strict() })
	return h
}

func eachSeed(t *testing.T, play func(*history)) {
	t.Parallel()
	test := t.Name()
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h := newHistory(t, seed)
			defer func() {
				if t.Failed() {
					t.Logf("to repeat: go test ./golden/model -run '^%s$' -seed %d -histories 1\n%s", test, seed, strings.Join(h.log, "\n"))
				}
			}()
			play(h)
		})
	}
}

// open makes the databases. With copied, the indexes read a copy of PQS.
func (h *history) open(prepared harness.Option, copied bool) {
	h.p = harness.New(h.t, prepared)
	if h.source = h.p; copied {
		h.note("through ingest pqs")
		h.source = harness.New(h.t, prepared)
		sync := h.p.CopyFrom(h.source.URL)
		h.sync = func() { sync() }
	}
}

func (h *history) note(format string, args ...any) {
	h.log = append(h.log, fmt.Sprintf(format, args...))
}

func (h *history) oneIn(n int) bool { return h.rand.IntN(n) == 0 }

func pick[T any](h *history, from []T) T { return from[h.rand.IntN(len(from))] }

var steps = []struct {
	weight int
	play   func(*history)
}{
	{24, (*history).grow},
	{22, (*history).settle},
	{8, (*history).interrupt},
	{11, (*history).reset},
	{3, (*history).reread},
	{12, (*history).prune},
	{8, (*history).redact},
	{6, (*history).changeFilter},
	{4, (*history).rebuild},
	{1, (*history).revoke},
}

func (h *history) step() {
	total := 0
	for _, s := range steps {
		total += s.weight
	}
	n := h.rand.IntN(total)
	for _, s := range steps {
		if n -= s.weight; n < 0 {
			s.play(h)
			return
		}
	}
}
