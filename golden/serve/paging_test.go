package serve_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const cellsFilter = `name = "cells"
source = "lifecycle"
version = 1
where = '.template_fqn == "app:Main:Note"'
[select]
amount = 'if .payload.amount == null then null else decimal(.payload.amount) end'
units = 'if .payload.units == null then null else int(.payload.units) end'
at = 'if .payload.at == null then null else time(.payload.at) end'
owner = 'if .payload.owner == null then null else party(.payload.owner) end'
body = '.payload'
`

// ladders lists each key's values in ascending order, with equal values on one
// rung. The model compares rungs, so it shares no logic with the server.
var ladders = map[string][][]string{
	"amount": {{"-10"}, {"-9.5"}, {"0", "0.00"}, {"9.5", "9.50"}, {"10"}, {"100000000000000000000.1"}, {"100000000000000000000.2"}},
	"units":  {{"-9223372036854775808"}, {"2"}, {"10"}, {"9223372036854775806"}, {"9223372036854775807"}},
	"at":     {{"0000-01-01T00:00:00Z"}, {"2026-01-01T00:00:00Z", "2026-01-01T05:00:00+05:00"}, {"2026-01-01T00:00:00.000001Z"}, {"2025-12-31T23:00:00-02:00"}},
	"owner":  {{""}, {"Zed"}, {"a b"}, {`a"\`}, {"ab"}, {"é"}},
}

var ladderKeys = []string{"amount", "units", "at", "owner"}

// modelRow has no rung for a key that is null.
type modelRow struct {
	id       string
	position int
	rungs    map[string]int
}

type sortField struct {
	key  string
	sign int
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func encode(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	check(t, err)
	return string(text)
}

func randomLedger(t *testing.T, random *rand.Rand) (rows []modelRow, ledger []harness.Transaction) {
	for offset := range int64(20) {
		var events []harness.Event
		for range 3 {
			row := modelRow{id: fmt.Sprintf("c%d", random.Int()), position: len(rows), rungs: map[string]int{}}
			payload := map[string]string{}
			for _, key := range ladderKeys {
				if random.IntN(4) > 0 {
					row.rungs[key] = random.IntN(len(ladders[key]))
					payload[key] = pick(random, ladders[key][row.rungs[key]])
				}
			}
			rows, events = append(rows, row), append(events, harness.Create(note, row.id, encode(t, payload)))
		}
		ledger = append(ledger, harness.Tx(offset+1, events...))
	}
	return rows, ledger
}

// randomFilter returns a filter and the model's reading of it.
func randomFilter(random *rand.Rand) (map[string]any, func(modelRow) bool) {
	if random.IntN(3) == 0 {
		return nil, func(modelRow) bool { return true }
	}
	key, operator := pick(random, ladderKeys), pick(random, []string{"$ne", "$gte", "$lt", "$in"})
	bound := random.IntN(len(ladders[key]))
	var operand any = pick(random, ladders[key][bound])
	if operator == "$in" {
		operand = []any{operand, nil}
	}
	return map[string]any{pick(random, []string{"", "body."}) + key: map[string]any{operator: operand}}, func(row modelRow) bool {
		rung, set := row.rungs[key]
		return map[string]bool{
			"$ne": !set || rung != bound, "$gte": set && rung >= bound, "$lt": set && rung < bound, "$in": !set || rung == bound,
		}[operator]
	}
}

func randomSort(random *rand.Rand) (names []string, fields []sortField) {
	for _, i := range random.Perm(len(ladderKeys))[:random.IntN(4)] {
		field := sortField{ladderKeys[i], pick(random, []int{1, -1})}
		name := pick(random, []string{"", "", "body."}) + field.key
		if field.sign < 0 {
			name = "-" + name
		}
		names, fields = append(names, name), append(fields, field)
	}
	return names, fields
}

func compareRows(fields []sortField, a, b modelRow) int {
	sign := 1
	for _, field := range fields {
		sign = field.sign
		rank := func(row modelRow) int {
			if rung, set := row.rungs[field.key]; set {
				return sign * rung
			}
			return 1000
		}
		if order := cmp.Compare(rank(a), rank(b)); order != 0 {
			return order
		}
	}
	return sign * cmp.Compare(a.position, b.position)
}

func TestPagingMatchesModel(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	rows, ledger := randomLedger(t, random)
	p := harness.New(t)
	p.Ingest(ledger...)
	p.Install(cellsFilter)
	p.Refresh()
	p.Expect("SELECT pg_typeof(amount), pg_typeof(units), pg_typeof(at), pg_typeof(owner) FROM cindex.cells LIMIT 1",
		"numeric|bigint|timestamp with time zone|text")
	server := p.Serve()
	for range 120 {
		filter, keeps := randomFilter(random)
		names, fields := randomSort(random)
		slices.SortFunc(rows, func(a, b modelRow) int { return compareRows(fields, a, b) })
		var want, got []string
		for _, row := range rows {
			if keeps(row) {
				want = append(want, row.id)
			}
		}
		request := map[string]any{"filter": filter, "sort": names, "count": true, "fields": []string{"_contract_id"}}
		for more := true; more && len(got) <= len(want); {
			limit := 1 + random.IntN(12)
			request["limit"] = limit
			page := server.Query("cells", encode(t, request))
			got, more, request["after"] = append(got, strings.Fields(ids(page))...), page.Next != nil, page.Next
			if int(*page.Count) != len(want) || more != (len(got) < len(want)) || more && len(page.Documents) != limit {
				t.Fatalf("%s: %d of %d read, with count %d and more %t", encode(t, request), len(got), len(want), *page.Count, more)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%s:\ngot  %v\nwant %v", encode(t, request), got, want)
		}
	}
}
