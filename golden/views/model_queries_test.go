package views_test

// A subject is a view or a rollup of testdata/model.
type subject struct {
	name string
	// plain gives its rows from the indexes alone, as one query that knows nothing of groups.
	plain string
	// viewer is the column of visible_to. With none, a party gets what plain gives it if the view is computed, and otherwise nothing.
	viewer   string
	computed bool
}

const (
	plainMatched = `SELECT coalesce(o.trader, f.taker) AS trader, nullif(coalesce(o.ref, f.ref), -1) AS ref, price, filled
		FROM (SELECT DISTINCT ON (1, 2) trader, coalesce(ref, -1) AS ref, price FROM orders WHERE _live ORDER BY 1, 2, _created_at_offset DESC, _contract_id) AS o
		FULL JOIN (SELECT taker, coalesce(order_ref, -1) AS ref, sum(quantity) AS filled FROM fills GROUP BY 1, 2) AS f ON (o.trader, o.ref) = (f.taker, f.ref)`
	plainBoard = `SELECT taker, total, name, count(id) AS waiting FROM (SELECT taker, sum(quantity) AS total FROM fills GROUP BY 1) AS f
		LEFT JOIN (SELECT holder AS taker, max(name) AS name FROM names GROUP BY 1) AS n USING (taker) LEFT JOIN unfilled ON trader = taker GROUP BY 1, 2, 3`
)

var subjects = []subject{
	{name: "matched", viewer: "trader", plain: plainMatched},
	{name: "unfilled", viewer: "trader", plain: `SELECT trader, o._contract_id AS id FROM orders AS o
		LEFT JOIN fills AS f ON (taker, order_ref) = (trader, ref) WHERE _live AND taker IS NULL`},
	{name: "tagged", plain: `SELECT DISTINCT tag, trader FROM orders,
		jsonb_array_elements_text(CASE jsonb_typeof(tags) WHEN 'array' THEN tags ELSE jsonb_build_array(tags) END) AS tag WHERE _live`},
	{name: "ranked", viewer: "reader", plain: `SELECT reader, order_ref, _offset, _node_id, rank() OVER (PARTITION BY reader, order_ref ORDER BY quantity DESC)
		FROM fills, unnest(_readers) AS reader`},
	{name: "steps", viewer: "taker", plain: `SELECT *, sum(quantity) OVER run, count(*) OVER run, sum(_node_id) OVER run
		FROM (SELECT taker, order_ref, _offset, _node_id, quantity, count(*) OVER (PARTITION BY taker, order_ref) > 2 AS busy FROM fills) AS f
		WINDOW run AS (PARTITION BY taker, busy ORDER BY _offset, _node_id)`},
	{name: "summary", viewer: "trader", plain: `SELECT trader, coalesce(priced, 0), volume, name
		FROM (SELECT trader, count(price) AS priced FROM (` + plainMatched + `) AS m GROUP BY 1) AS m
		FULL JOIN (SELECT taker AS trader, sum(quantity) AS volume FROM fills GROUP BY 1) AS v USING (trader)
		FULL JOIN (SELECT holder AS trader, min(name) AS name FROM names GROUP BY 1) AS n USING (trader)`},
	{name: "board", computed: true, plain: plainBoard},
	{name: "leader", computed: true, plain: "SELECT taker FROM (" + plainBoard + ") AS b ORDER BY total DESC, taker LIMIT 1"},
}
