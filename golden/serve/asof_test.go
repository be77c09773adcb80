package serve_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func coinsFilter(name, source, more string) string {
	return fmt.Sprintf(`name = %q
source = %q
version = 2
where = '.template_fqn == "app:Main:Note"'
%s
[select]
owner = 'party(.payload.owner)'
amount = 'decimal(.payload.amount)'
`, name, source, more)
}

func ownedNote(id, owner string, amount int) harness.Event {
	return harness.Create(note, id, fmt.Sprintf(`{"owner": %q, "amount": "%d"}`, owner, amount))
}

// life is a contract of the model. Archived is 0 while it is live.
type life struct {
	id                        string
	amount, created, archived int
}

// randomLives has one event at every other offset, so that an offset alone orders the ledger.
func randomLives(random *rand.Rand) (lives []life, ledger []harness.Transaction) {
	for offset := 2; offset <= 60; offset += 2 {
		if i := random.IntN(2*len(lives) + 1); i < len(lives) && lives[i].archived == 0 {
			lives[i].archived = offset
			ledger = append(ledger, harness.Tx(int64(offset), harness.Archive(note, lives[i].id)))
			continue
		}
		born := life{id: fmt.Sprint("c", offset), amount: random.IntN(6), created: offset}
		lives, ledger = append(lives, born), append(ledger, harness.Tx(int64(offset), ownedNote(born.id, "alice", born.amount)))
	}
	return lives, ledger
}

// standing lists the contracts with an amount above 0 as they stood at an offset, by amount and then by last event.
func standing(lives []life, asOf int, live bool) (lines []string) {
	var known []life
	for _, l := range lives {
		if l.archived > asOf {
			l.archived = 0
		}
		if l.created <= asOf && l.amount > 0 && (l.archived == 0 || !live) {
			known = append(known, l)
		}
	}
	slices.SortFunc(known, func(a, b life) int {
		return cmp.Or(a.amount-b.amount, max(a.created, a.archived)-max(b.created, b.archived))
	})
	for _, l := range known {
		lines = append(lines, fmt.Sprint(l.id, " ", max(l.created, l.archived), " ", l.archived != 0))
	}
	return lines
}

func TestAsOfMatchesTheModel(t *testing.T) {
	t.Parallel()
	lives, ledger := randomLives(rand.New(rand.NewPCG(5, 8)))
	p := harness.New(t)
	p.Ingest(ledger...)
	p.Install(coinsFilter("coins", "lifecycle", ""), coinsFilter("held", "active", ""))
	p.Refresh()
	server := p.Serve()
	for asOf := 2; asOf <= 60; asOf++ {
		for _, c := range []struct {
			index string
			live  bool
		}{{"coins", false}, {"coins", true}, {"held", asOf%4 < 2}} {
			want := standing(lives, asOf, c.live || c.index == "held")
			var got []string
			for after, more := "null", true; more; {
				page := server.Query(c.index, fmt.Sprintf(`{"as_of": %d, "live": %t, "after": %s,
					"filter": {"amount": {"$gt": 0}}, "sort": ["amount"], "limit": 6, "count": true}`, asOf, c.live, after))
				for _, d := range page.Documents {
					got = append(got, fmt.Sprint(d["_contract_id"], " ", d["_offset"], " ", d["_archived_at_offset"] != nil))
				}
				if after, more = encode(t, page.Next), page.Next != nil; *page.Count != int64(len(want)) {
					t.Fatalf("%+v as of %d: count %d, want %d", c, asOf, *page.Count, len(want))
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%+v as of %d:\n got %s\nwant %s", c, asOf, strings.Join(got, ", "), strings.Join(want, ", "))
			}
		}
	}
}

func TestAsOfRefusals(t *testing.T) {
	p, server := notes(t)
	expectProblem(t, server.Post("/query/notes", `{"as_of": 31}`), 422, "unanswerable_offset", "31")
	next := *server.Query("notes", `{"as_of": 10, "limit": 1}`).Next
	for _, asOf := range []string{"20", "null"} {
		expectProblem(t, server.Post("/query/notes", `{"after": "`+next+`", "as_of": `+asOf+`}`), 400, "invalid_cursor", "another as_of")
	}
	answered := make(chan error, 1)
	p.Ingest(harness.Tx(40, harness.Archive(note, "a")))
	go func() {
		_, err := post(t.Context(), server, "notes", `{"as_of": 40, "min_offset": 40}`)
		answered <- err
	}()
	p.Refresh()
	check(t, <-answered)
}
