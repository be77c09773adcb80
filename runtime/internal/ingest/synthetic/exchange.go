package synthetic

import (
	"cmp"
	"slices"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

const (
	orderTemplate ledger.Name = "synthetic-exchange:Exchange.Book:Order"
	maxOrders                 = 60
	tick                      = coin / 1000
)

var (
	venue   = party("venue")
	markets = []string{"CC/USD", "CC/EUR"}
)

// An order rests in the book. A fill replaces its contract with one for what remains.
type order struct {
	contract
	Trader, OrderID, Market, Side string
	Price, Quantity, Remaining    amount
}

// eagerness is greater for the order that trades first.
func (o order) eagerness() amount {
	if o.Side == "buy" {
		return o.Price
	}
	return -o.Price
}

// trade places an order, and matches it with those that rest. Now and then it cancels one instead.
func (g *Generator) trade() {
	if len(g.orders) >= maxOrders || len(g.orders) > 0 && g.oneIn(8) {
		i := g.random.IntN(len(g.orders))
		g.actor = g.orders[i].Trader
		g.leaf(g.orders[i].contract, choice{name: "Order_Cancel", consuming: true}, object{})
		g.tx.Events[0].Witnesses = []string{g.actor, venue}
		g.orders = slices.Delete(g.orders, i, i+1)
		return
	}
	placed := order{Trader: g.actor, OrderID: "order-" + integer(g.tx.Offset), Market: pick(g, markets), Side: pick(g, []string{"buy", "sell"})}
	placed.Price, placed.Quantity = amuletPrice+tick*amount(g.random.IntN(13)-6), 10*coin*amount(1+g.random.IntN(50))
	placed.Remaining = placed.Quantity
	g.sign(&placed)
	for i := range g.orders {
		resting := &g.orders[i]
		if size := min(placed.Remaining, resting.Remaining); size > 0 && resting.Market == placed.Market && resting.Side != placed.Side && resting.eagerness()+placed.eagerness() >= 0 {
			g.fill(&placed, size, resting.Price, true)
			g.fill(resting, size, resting.Price, false)
		}
	}
	g.rest(placed)
}

// rest adds an order to the book, which stays in the order of price and then of time.
func (g *Generator) rest(o order) {
	g.orders = slices.DeleteFunc(append(g.orders, o), func(o order) bool { return o.Remaining == 0 })
	slices.SortStableFunc(g.orders, func(a, b order) int { return cmp.Compare(b.eagerness(), a.eagerness()) })
}

// sign gives an order a new contract, which only its trader and the venue see.
func (g *Generator) sign(o *order) {
	o.contract = g.create(orderTemplate, object{
		"venue": venue, "trader": o.Trader, "orderId": o.OrderID, "market": o.Market, "side": o.Side,
		"price": o.Price, "quantity": o.Quantity, "remaining": o.Remaining,
	}, nil, nil)
	created := &g.tx.Events[len(g.tx.Events)-1]
	created.Signatories, created.Witnesses = []string{o.Trader, venue}, []string{o.Trader, venue}
}

func (g *Generator) fill(o *order, size, price amount, taker bool) {
	node := len(g.tx.Events)
	g.actor = venue
	g.exercise(o.contract, choice{name: "Order_Fill", consuming: true}, func() (object, object) {
		if o.Remaining -= size; o.Remaining > 0 {
			g.sign(o)
		}
		return object{"quantity": size, "price": price, "taker": taker}, object{"trader": o.Trader, "orderId": o.OrderID, "market": o.Market}
	})
	g.tx.Events[node].Witnesses = []string{o.Trader, venue}
}
