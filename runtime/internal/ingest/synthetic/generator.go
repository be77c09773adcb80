// Package synthetic invents a ledger that looks like a Splice validator's. It
// is reproducible from a seed, its amounts add up, and its memory does not grow
// with its length. None of it is real data.
package synthetic

import (
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// Generator holds the contracts that later transactions can use. Each list is
// capped: a contract that does not fit stays active and is never used again.
type Generator struct {
	source *rand.ChaCha8
	random *rand.Rand

	wallets      map[string][]holding
	coupons      map[string][]coupon
	preapprovals map[string]contract
	licences     map[string]licence
	offers       []escrow
	allocations  []escrow
	entries      []ansEntry
	// orders is the book of the exchange, if the ledger has one.
	orders   []order
	exchange bool

	// The transaction being built, who submits it, and the packages it uses.
	tx      ledger.Transaction
	actor   string
	release *release
}

// newGenerator returns a generator whose ledger continues after an offset. The offset
// is part of the seed, so that a second run never repeats an id.
func newGenerator(seed uint64, after int64) *Generator {
	var key [32]byte
	binary.BigEndian.PutUint64(key[:], seed)
	binary.BigEndian.PutUint64(key[8:], uint64(after))
	source := rand.NewChaCha8(key)
	return &Generator{
		source:       source,
		random:       rand.New(source),
		wallets:      map[string][]holding{},
		coupons:      map[string][]coupon{},
		preapprovals: map[string]contract{},
		licences:     map[string]licence{},
		tx:           ledger.Transaction{Offset: after},
	}
}

// scenarios is the mix of business. One that cannot happen yet adds no event.
var scenarios = []struct {
	weight int
	play   func(*Generator)
}{
	{22, (*Generator).directTransfer},
	{18, (*Generator).preapprovedTransfer},
	{7, (*Generator).offerTransfer},
	{7, (*Generator).answerOffer},
	{4, (*Generator).allocate},
	{4, (*Generator).settleAllocation},
	{8, (*Generator).buyTraffic},
	{5, (*Generator).preapprove},
	{9, (*Generator).collectRewards},
	{2, (*Generator).expireCoupon},
	{8, (*Generator).maintainLicence},
	{3, (*Generator).registerName},
	{3, (*Generator).maintainName},
}

// Next returns the next transaction, effective at the given time.
func (g *Generator) Next(at time.Time) ledger.Transaction {
	const maxOffsetGap = 5
	g.tx = ledger.Transaction{
		Offset:      g.tx.Offset + 1 + g.random.Int64N(maxOffsetGap),
		ID:          "1220" + g.hex(32),
		EffectiveAt: at.UTC().Truncate(time.Microsecond),
		Origin:      "synthetic ledger",
	}
	for len(g.tx.Events) == 0 {
		g.actor = pick(g, localParties)
		g.release = pick(g, releases)
		switch {
		case g.exchange && g.oneIn(3):
			g.trade()
		case total(g.wallets[g.actor]) < minimumBalance:
			g.tap()
		default:
			g.playScenario()
		}
	}
	return g.tx
}

func (g *Generator) playScenario() {
	weights := 0
	for _, scenario := range scenarios {
		weights += scenario.weight
	}
	draw := g.random.IntN(weights)
	for _, scenario := range scenarios {
		if draw -= scenario.weight; draw < 0 {
			scenario.play(g)
			return
		}
	}
}

// sample returns a ledger long enough to use every name that any other can.
func sample(exchange bool) []ledger.Transaction {
	g := newGenerator(0, 0)
	g.exchange = exchange
	transactions := make([]ledger.Transaction, 1000)
	for i := range transactions {
		transactions[i] = g.Next(epoch)
	}
	return transactions
}

func (g *Generator) hex(size int) string {
	bytes := make([]byte, size)
	_, _ = g.source.Read(bytes) // ChaCha8 never fails.
	return hex.EncodeToString(bytes)
}

func (g *Generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func pick[T any](g *Generator, choices []T) T { return choices[g.random.IntN(len(choices))] }

// counterparty is anyone but the actor, on this participant or another.
func (g *Generator) counterparty() string {
	for {
		if party := pick(g, allParties); party != g.actor {
			return party
		}
	}
}
