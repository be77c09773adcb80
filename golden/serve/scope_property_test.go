package serve_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var seeds = flag.Uint64("seeds", 2, "how many random ledgers to try")

func TestEveryFaceShowsWhatTheModelAllows(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			m, ledger := randomScopedLedger(random)
			p := harness.New(t, scopedIndexes)
			p.Ingest(ledger...)
			p.Refresh()
			server := p.ServeAuth()
			for _, v := range []viewer{{some(random, 1, 1), false}, {some(random, 2, 3), false}, {some(random, 2, 3), true}, {[]string{"stranger"}, false}} {
				questions := randomQuestions(random)
				for name, f := range facesOf(p, server, v) {
					who := fmt.Sprintf("%s as %+v", name, v)
					for _, q := range questions {
						same(t, fmt.Sprintf("%s, %+v", who, q), f.answer(t, q), m.answer(v, q))
						same(t, fmt.Sprintf("%s, totals of %+v", who, q), f.totals(t, q), m.totals(v, q))
					}
					same(t, who+", used", f.used(t, 4), m.used(v, 4))
					same(t, who+", related", f.related(t), m.related(v))
					same(t, who+", rejects", f.rejects(t), m.rejects(v))
				}
			}
		})
	}
}

func randomQuestions(random *rand.Rand) []question {
	var questions []question
	for _, index := range []string{"notes", "uses", "balances", "supply"} {
		questions = append(questions, question{index: index}, question{index: index, asOf: 1 + random.Int64N(lastOffset-1), byTime: random.IntN(2) == 0})
	}
	for _, q := range questions {
		q.least, q.descending = random.IntN(10), random.IntN(2) == 0
		questions = append(questions, q)
	}
	return questions
}

func same(t *testing.T, what string, got, want []string) {
	t.Helper()
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func TestBorrowedCursorGainsNothing(t *testing.T) {
	t.Parallel()
	p := twoNotes(t, scopedIndexes)
	p.Refresh()
	server := p.ServeAuth()
	cursor := *server.As("alice").Query("uses", `{"limit": 1, "sort": ["-_offset"]}`).Next
	page := server.As("bob").Query("uses", `{"fields": ["id"], "sort": ["-_offset"], "after": "`+cursor+`"}`)
	if got := fmt.Sprint(page.Documents); got != "[map[id:witnessed]]" {
		t.Errorf("got %s", got)
	}
}

func TestScanIndexesArePublic(t *testing.T) {
	t.Parallel()
	p := twoNotes(t, scopedIndexes)
	p.Refresh()
	p.Exec("INSERT INTO cindex_internal.sources (name) VALUES ('scan'); UPDATE cindex_internal.definitions SET source = 'scan' WHERE index_name = 'notes'")
	for name, f := range facesOf(p, p.ServeAuth(), viewer{parties: []string{"stranger"}}) {
		same(t, name, f.answer(t, question{index: "notes", asOf: 1}), []string{"private|7", "shared|5"})
		same(t, name, f.answer(t, question{index: "supply"}), []string{"bob|7"})
		same(t, name, f.answer(t, question{index: "uses"}), nil)
	}
}
