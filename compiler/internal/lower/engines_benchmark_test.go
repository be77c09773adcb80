package lower_test

import (
	"fmt"
	"strings"
	"testing"
)

// transfers makes 20,000 synthetic payloads of about 2 KB, compressed as PQS would hold them.
const transfers = `CREATE TABLE public.transfers WITH (toast_tuple_target = 128) AS
	SELECT n AS "offset", jsonb_build_object(
		'transfer', jsonb_build_object('sender', 'alice::1220' || md5(n::text), 'provider', 'bob::1220' || md5(n::text),
			'outputs', (SELECT jsonb_agg(jsonb_build_object('receiver', 'carol::1220' || md5(i::text), 'amount', i || '.5000000000'))
				FROM generate_series(n, n + 18) AS i)),
		'round', jsonb_build_object('number', n::text),
		'at', '2026-09-02T22:31:52.' || 100000 + n || 'Z',
		'summary', (SELECT jsonb_object_agg('amount' || i, n * i || '.0123456789') FROM generate_series(1, 6) AS i)) AS payload
	FROM generate_series(1, 20000) AS n`

// BenchmarkPlanning shows how planning time grows with the length of a pipe and the number of columns.
func BenchmarkPlanning(b *testing.B) {
	e := newEngine(b)
	plan := func(name string, expressions ...string) {
		query := payloadRecords + sqlOf(b, filterOf(b, e.version, expressions...))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := e.query(b.Context(), query, "[]")
				must(b, err)
			}
		})
	}
	for _, n := range []int{25, 50} {
		plan(fmt.Sprint(n, " steps"), onPayload(pipeOf("if .a then .b else . + 1 end", n)))
		plan(fmt.Sprint(4*n, " columns"), manyColumns(4*n)...)
	}
}

// BenchmarkTenColumns compares checked, staged SQL with unchecked SQL written by hand.
func BenchmarkTenColumns(b *testing.B) {
	e := newEngine(b)
	_, err := e.conn.Exec(b.Context(), transfers)
	must(b, err)
	columns := []string{"party(.payload.transfer.sender)", "party(.payload.transfer.provider)", "int(.payload.round.number)", "time(.payload.at)"}
	byHand := []string{"payload #>> '{transfer,sender}'", "payload #>> '{transfer,provider}'",
		"(payload #>> '{round,number}')::bigint", "(payload #>> '{at}')::timestamptz"}
	for i := 1; i <= 6; i++ {
		columns = append(columns, fmt.Sprintf("decimal(.payload.summary.amount%d)", i))
		byHand = append(byHand, fmt.Sprintf("(payload #>> '{summary,amount%d}')::numeric", i))
	}
	const unpacked = `WITH records AS (SELECT "offset", payload #> '{}' AS payload FROM public.transfers OFFSET 0) `
	for _, way := range [][2]string{
		{"staged", unpacked + sqlOf(b, filterOf(b, e.version, columns...))},
		{"by hand", "SELECT " + strings.Join(byHand, ", ") + " FROM public.transfers"},
		{"by hand, unpacked once", unpacked + "SELECT " + strings.Join(byHand, ", ") + " FROM records"},
	} {
		b.Run(way[0], func(b *testing.B) {
			for b.Loop() {
				_, err := e.conn.Exec(b.Context(), "EXPLAIN (ANALYZE, TIMING OFF) "+way[1])
				must(b, err)
			}
		})
	}
}
