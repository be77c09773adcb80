package authoring_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
)

// loadSQL loads lines into the view's row type: for each key, the last line wins.
const loadSQL = `
	SELECT DISTINCT ON (key) r.*
	FROM jsonb_array_elements($1::text::jsonb) WITH ORDINALITY AS l (line, n),
	  jsonb_populate_record(NULL::cindex.%s, line) AS r,
	  coalesce(CASE line->>'_op' WHEN 'upsert' THEN line->>'_contract_id' END, n::text) AS key
	ORDER BY key, n DESC`

var withExamples = harness.Prepared(func(p *harness.Project) {
	p.WriteExamples()
	p.Install()
})

func TestRunGivesTheRowsOfRefresh(t *testing.T) {
	t.Parallel()
	for _, recording := range harness.Recordings(t) {
		t.Run(recording, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t, withExamples)
			p.IngestRecording(recording)
			p.WriteExamples()
			p.Refresh()
			filters, err := grammar.Load(p.Filters)
			if err != nil {
				t.Fatal(err)
			}
			for _, filter := range filters {
				bound, err := filter.Bind(p.Params)
				if err != nil {
					t.Fatal(err)
				}
				compareWithRefresh(t, p, bound)
			}
		})
	}
}

func compareWithRefresh(t *testing.T, p *harness.Project, filter *grammar.Filter) {
	t.Helper()
	var out bytes.Buffer
	query := compiler.Records(filter.Source, filter.Fields(), &filter.Where)
	records, err := p.Database().Explore(t.Context(), filter.From)
	if err != nil {
		t.Fatal(err)
	}
	result, err := records.Run(t.Context(), &out, runtime.RunOptions{Filter: filter, Query: runtime.RecordQuery{Names: query.Names, SQL: query.SQL}})
	if err != nil {
		t.Fatalf("%s: %v", filter.Name, err)
	}
	columns := "_offset, _node_id, _contract_id"
	if filter.Source == grammar.SourceLifecycle {
		columns += ", _archived_at_offset"
	}
	for _, column := range filter.Columns {
		columns += fmt.Sprintf(", %q", column.Name)
	}
	rowsOf := func(relation string, args ...any) []string {
		return p.Rows("SELECT "+columns+" FROM "+relation+" AS t ORDER BY 1, 2, 3", args...)
	}
	lines := "[" + strings.ReplaceAll(strings.TrimSpace(out.String()), "\n", ",") + "]"
	if diff := cmp.Diff(rowsOf("cindex."+filter.Name), rowsOf("("+fmt.Sprintf(loadSQL, filter.Name)+")", lines)); diff != "" {
		t.Errorf("%s (-refresh +run):\n%s", filter.Name, diff)
	}
	p.Expect("SELECT count(*) FROM cindex._rejects WHERE index_name = '"+filter.Name+"'", fmt.Sprint(result.Dropped))
}
