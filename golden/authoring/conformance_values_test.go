package authoring_test

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cindex-project/cindex/golden/corpus"
	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/grammar"
)

//go:embed testdata/deferrals.sql
var noteDeferrals string

const (
	casesPerIndex    = 5
	casesPerDatabase = 150
)

// result is what became of one column on one record.
type result struct {
	value            any
	failed, fellBack bool
	message          string
}

func (r result) same(other result) bool {
	return r.failed == other.failed && corpus.Equal(r.value, other.value)
}

// A trial is a column and the payload that it is tried on.
type trial struct{ expression, payload string }

// trials gives a case as the array of its stream, and alone as a typed column.
func trials(c corpus.Value) []trial {
	payload := `{"input": ` + string(c.Input) + `}`
	return []trial{{".payload.input | [" + c.Expr + "\n]", payload}, {".payload.input | (" + c.Expr + "\n)", payload}}
}

// recorded gives jaq's result for each of the trials.
func recorded(t *testing.T, c corpus.Value) []result {
	if c.Error {
		return []result{{failed: true}, {failed: true}}
	}
	outputs := corpus.Decode[[]any](t, c.Outputs)
	if len(outputs) != 1 {
		return []result{{value: outputs}, {failed: true}}
	}
	return []result{{value: outputs}, {value: outputs[0]}}
}

type counts struct{ ran, passed, differing, inSQL atomic.Int64 }

func TestValueCases(t *testing.T) {
	cases := corpus.Values(t)
	total := len(cases)
	var n counts
	t.Cleanup(func() {
		t.Logf("value cases: %d of %d ran, %d passed on both engines (%d of them tagged and unlike jaq), %d wholly in SQL",
			n.ran.Load(), total, n.passed.Load(), n.differing.Load(), n.inSQL.Load())
		if n.inSQL.Load()*100 < n.ran.Load()*90 {
			t.Error("under 90% of the cases ran wholly in SQL")
		}
	})
	t.Parallel()
	for batch := range slices.Chunk(sample(cases, casesPerDatabase), casesPerDatabase) {
		t.Run("batch", func(t *testing.T) {
			t.Parallel()
			var tried []trial
			for _, c := range batch {
				tried = append(tried, trials(c)...)
			}
			results := refreshed(t, tried)
			for i, c := range batch {
				n.judge(t, c, results[2*i:2*i+2])
			}
		})
	}
}

func (n *counts) judge(t *testing.T, c corpus.Value, stored []result) {
	passed, differs, inSQL := true, false, true
	for i, tried := range trials(c) {
		got, fallback, jaq := stored[i], inFallback(t, tried), recorded(t, c)[i]
		likeJaq := got.same(jaq) && fallback.same(jaq)
		if !got.same(fallback) || !likeJaq && !c.MayDiffer() {
			passed = false
			t.Errorf("%s\n  on       %s\n  refresh  %+v\n  fallback %+v\n  jaq      %+v", tried.expression, c.Input, got, fallback, jaq)
		}
		differs, inSQL = differs || !likeJaq, inSQL && !got.fellBack
	}
	for counter, applies := range map[*atomic.Int64]bool{&n.ran: true, &n.passed: passed, &n.differing: passed && differs, &n.inSQL: inSQL} {
		if applies {
			counter.Add(1)
		}
	}
}

func inFallback(t *testing.T, tried trial) result {
	expression, err := grammar.ParseSelect("", 1, tried.expression)
	must(t, err)
	program, err := grammar.CompileProgram(expression)
	must(t, err)
	record, err := grammar.DecodeRecord([]byte(`{"payload": ` + tried.payload + `}`))
	must(t, err)
	value, err := program.Evaluate(record)
	if err != nil {
		return result{failed: true, message: err.Error()}
	}
	return result{value: corpus.Decode[any](t, value)}
}

// install gives each trial a contract whose id is the trial's number, and a column
// that is null on every other contract. It returns the names of the indexes.
func install(t *testing.T, p *harness.Project, tried []trial) (names []string) {
	var events []harness.Event
	for group := range slices.Chunk(tried, 2*casesPerIndex) {
		name := fmt.Sprint("cases_", len(names))
		var columns []string
		for _, one := range group {
			id := strconv.Itoa(len(events))
			events = append(events, harness.Create("app:Main:"+name, id, one.payload))
			columns = append(columns, fmt.Sprintf("if .contract_id == %q then %s else null end", id, one.expression))
		}
		p.WriteFilters(onTemplate(name, "app:Main:"+name, columns...).text(t))
		names = append(names, name)
	}
	p.Ingest(harness.Tx(1, events...))
	p.Install()
	return names
}

// refreshed reads the results over HTTP, which spells a typed column as its JSON value. It also
// spells a large integer as text, so the columns that can hold one are read in SQL.
func refreshed(t *testing.T, tried []trial) []result {
	p := harness.New(t)
	names := install(t, p, tried)
	p.Exec(noteDeferrals)
	p.Refresh()

	found, server := map[string][]result{}, p.Serve()
	for _, name := range names {
		for _, document := range server.Query(name, `{"limit": 100}`).Documents {
			id := document["_contract_id"].(string)
			number, err := strconv.Atoi(id)
			must(t, err)
			column := fmt.Sprint("c", number%(2*casesPerIndex))
			value := document[column]
			for _, stored := range p.Rows(fmt.Sprintf("SELECT to_jsonb(%s)::text FROM cindex.%s WHERE _contract_id = $1 AND %[1]s IS NOT NULL AND pg_typeof(%[1]s)::text IN ('jsonb', 'bigint')", column, name), id) {
				value = corpus.Decode[any](t, []byte(stored))
			}
			found[id] = append(found[id], result{value: value})
		}
	}
	for _, row := range p.Rows("SELECT contract_id, column_name = 'c' || contract_id::int % $1::int, error FROM cindex._rejects", 2*casesPerIndex) {
		cells := strings.SplitN(row, "|", 3)
		if cells[1] != "t" {
			t.Errorf("a record failed in another trial's column: %s", row)
		}
		found[cells[0]] = append(found[cells[0]], result{failed: true, message: cells[2]})
	}
	deferred := p.Rows("SELECT DISTINCT contract_id FROM public.deferrals")
	p.Expect("SELECT sum(fallback_records) FROM cindex._status", strconv.Itoa(len(deferred)))

	results := make([]result, len(tried))
	for i := range results {
		id := strconv.Itoa(i)
		if len(found[id]) != 1 {
			t.Fatalf("%s gave %+v, want one row or one reject", tried[i].expression, found[id])
		}
		results[i] = found[id][0]
		results[i].fellBack = slices.Contains(deferred, id)
	}
	return results
}
