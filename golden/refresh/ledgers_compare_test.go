package refresh_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// table holds an index's rows as JSON objects, by contract and position.
type table map[string]map[string]any

// spelling is how a way of reading writes the two types that JSON lacks.
type spelling struct {
	decimal func(decimal) any
	time    string
}

var (
	// A decimal that to_jsonb gives as a number proves that its column is numeric.
	inSQL    = spelling{func(d decimal) any { return json.Number(d) }, "2006-01-02T15:04:05.999999+00:00"}
	overHTTP = spelling{func(d decimal) any { return string(d) }, "2006-01-02T15:04:05.000000Z"}
)

func (s spelling) spell(value any) any {
	switch value := value.(type) {
	case decimal:
		return s.decimal(value)
	case time.Time:
		return value.UTC().Format(s.time)
	case int64:
		return json.Number(strconv.FormatInt(value, 10))
	}
	return value
}

func (rows table) add(t *testing.T, document map[string]any) {
	t.Helper()
	key := fmt.Sprint(document["_offset"], ":", document["_node_id"], " ", document["_contract_id"], " ", document["_item"])
	if rows[key] != nil {
		t.Errorf("two rows at %s", key)
	}
	for _, column := range []string{"_readers", "_observers"} {
		if parties, isList := document[column].([]any); isList {
			slices.SortFunc(parties, func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
		}
	}
	rows[key] = document
}

func expectedTable(t *testing.T, example string, records []*record, params map[string]string, s spelling) table {
	rows := table{}
	for _, r := range records {
		r.params = params
		for _, columns := range r.rowsIn(example) {
			if columns == nil {
				continue
			}
			maps.Copy(columns, r.reservedIn(example))
			for name, value := range columns {
				columns[name] = s.spell(value)
			}
			rows.add(t, columns)
		}
	}
	return rows
}

func allExamples() []string {
	return slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(expectations)), maps.Keys(itemExpectations))))
}

// checkTables compares every column of the examples' views with what the transactions say.
func checkTables(t *testing.T, p *harness.Project, examples []string, transactions []harness.Transaction) {
	t.Helper()
	records, reader := replay(t, transactions), p.Another()
	reader.Exec("SET TimeZone = 'UTC'")
	for _, example := range examples {
		got := table{}
		for _, text := range reader.Rows("SELECT to_jsonb(stored) FROM cindex." + example + " AS stored") {
			got.add(t, decode(t, []byte(text)).(map[string]any))
		}
		if diff := cmp.Diff(expectedTable(t, example, records, p.Params, inSQL), got); diff != "" {
			t.Errorf("cindex.%s (-want +got):\n%s", example, diff)
		}
		reader.Expect("SELECT documents FROM cindex._status WHERE name = '"+example+"'", strconv.Itoa(len(got)))
	}
	checkCursors(t, p, transactions[len(transactions)-1].Offset)
}

// checkCursors allows an index to wait for its package, and no other to be behind.
func checkCursors(t *testing.T, p *harness.Project, offset int64) {
	t.Helper()
	p.Expect(fmt.Sprintf(`SELECT name, state, "offset", message FROM cindex._status
		WHERE state <> 'waiting' AND (state, "offset") IS DISTINCT FROM ('live', %d) OR fallback_records > 0`, offset))
}

// checkQueries does for the HTTP API what checkTables does for the views, in small pages.
func checkQueries(t *testing.T, p *harness.Project, transactions []harness.Transaction) {
	t.Helper()
	records, server := replay(t, transactions), p.Serve()
	for _, example := range allExamples() {
		want, got := expectedTable(t, example, records, p.Params, overHTTP), table{}
		for body := `{"limit": 7}`; body != "" && !t.Failed(); {
			page := server.Query(example, body)
			for _, document := range page.Documents {
				got.add(t, document)
			}
			if body = ""; page.Next != nil {
				body = fmt.Sprintf(`{"limit": 7, "after": %q}`, *page.Next)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("POST /query/%s (-want +got):\n%s", example, diff)
		}
	}
}
