package views_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// The contracts say what remains of each order. The example never reads that, and works it out from the fills.
func TestTheOrderBookExampleEqualsTheLedger(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Run("init", "--order-book")
	p.Install()
	for range 2 {
		p.Run("ingest", "synthetic", "--exchange", "--transactions", "400", "--pqs-url", p.Owner.URL, "--pqs-schema", harness.Schema)
		p.Refresh()
	}
	p.Admin.Exec("SET search_path = " + harness.Schema)
	p.Admin.Expect("SELECT status FROM cindex.orders GROUP BY 1 HAVING count(*) > 5 ORDER BY 1", "cancelled", "filled", "open")
	expect(t, p.Admin.Rows("SELECT * FROM cindex.order_book ORDER BY 1, 2, 3"), p.Admin.Rows(`
		SELECT payload ->> 'market', payload ->> 'side', (payload ->> 'price')::numeric, sum((payload ->> 'remaining')::numeric), count(*)
		FROM active('Exchange.Book:Order') GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`)...)
	p.Admin.Expect("SELECT count(*) FROM cindex.orders WHERE status = 'cancelled'", p.Admin.Value("SELECT count(*) FROM exercises('Order_Cancel')"))
	p.Expect("SELECT max(price) FILTER (WHERE side = 'buy') < min(price) FILTER (WHERE side = 'sell') FROM cindex.order_book GROUP BY market", "t", "t")
	p.Expect("SELECT 2 * sum(volume) FROM cindex.candles", p.Value("SELECT sum(filled) FROM cindex.orders"))
	trader := p.Value("SELECT min(trader) FROM cindex.open_orders")
	p.PartyRole(false, trader).Expect("SELECT sum(orders) FROM order_book", p.Value("SELECT count(*) FROM cindex.open_orders WHERE trader = $1", trader))
	p.Run("verify")
}
