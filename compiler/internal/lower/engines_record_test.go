package lower_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/grammar"
)

// lifecycleRecords gives a record with every field set, then one with every nullable field NULL.
func lifecycleRecords() string {
	samples := map[grammar.FieldKind]string{
		grammar.FieldJSON: `'{"owner": "alice", "n": 1.0}'::jsonb`, grammar.FieldEventID: `'{"offset": 1, "node_id": 0}'::jsonb`,
		grammar.FieldInteger: "n::bigint", grammar.FieldBoolean: "false", grammar.FieldString: "'Ab'::text",
		grammar.FieldPartyList: "ARRAY['b', 'a']", grammar.FieldTime: "'2026-09-02 12:58:45.79+00'::timestamptz",
		grammar.FieldBytes: "chr(92) || 'x00'", grammar.FieldRange: "'[1,)'::text",
	}
	var columns []string
	for _, field := range grammar.Fields(grammar.SourceLifecycle) {
		columns = append(columns, fmt.Sprintf("CASE WHEN n = 1 OR %t THEN %s END AS %q", !field.Nullable, samples[field.Kind], field.Name))
	}
	return "WITH records AS (SELECT " + strings.Join(columns, ", ") + " FROM generate_series(1, 2) AS n)\n"
}

func TestEnginesAgreeOnFields(t *testing.T) {
	t.Parallel()
	e := newEngine(t)
	var records []string
	must(t, e.conn.QueryRow(t.Context(), lifecycleRecords()+`SELECT array_agg(to_jsonb(r)::text ORDER BY "offset") FROM records AS r`).Scan(&records))
	fields := strings.Fields(`. .offset .contract_id .redaction_id .signatories .payload .payload.owner .metadata .divulged_only
		.created_at_offset .created_effective_at .create_event_id .create_event_id.node_id .life_ix .["payload"]`)
	var outcomes []outcome
	for _, field := range fields {
		for _, form := range strings.Split(`F¦[F]¦party(F)¦time(F)¦int(F)¦decimal(F)¦F // "x"¦F // .offset¦F == null¦F < 2¦F + 1¦"\(F)"¦`+
			`one_of(F, .contract_id)¦F | length¦F | .[0]?¦F | .a¦select(F) | F¦{(F): F}¦if .offset == 1 then F else null end`, "¦") {
			expression := strings.ReplaceAll(form, "F", field)
			got, err := e.query(t.Context(), lifecycleRecords()+sqlOf(t, filterOf(t, e.version, expression)))
			if err != nil {
				t.Fatalf("%s: %v", expression, err)
			}
			outcomes = append(outcomes, got...)
			for i, want := range e.inGojq(t, expression, records...) {
				if !got[i].deferred && !same(got[i], want) {
					t.Errorf("%s on record %d\n  SQL  %+v\n  gojq %+v", expression, i+1, got[i], want)
				}
			}
		}
	}
	wantCompared(t, "the fields", outcomes)
}

func TestColumnTypes(t *testing.T) {
	t.Parallel()
	e := newEngine(t)
	for want, expressions := range map[string][]string{
		"numeric":                  {"decimal(.payload)", ".payload | decimal(.a)?", "if .payload then decimal(1) else null end", "first(decimal(1, 2))"},
		"bigint":                   {".offset", ". | .created_at_offset", "try int(.payload) catch error", "one_of(.created_at_offset, .offset)"},
		"timestamp with time zone": {"time(.payload)", "time(.payload)? // null"},
		"text":                     {"party(.payload)", `"a"`, `"\(1)"`, ".created_effective_at", `.redaction_id // "none"`, `.payload | join(",")`, `"\u0000" | tojson`},
		"boolean":                  {".divulged_only", ".offset > 1", ".payload | has(1)", "true, empty", ".payload | not"},
		"jsonb":                    {"null", "1", ".payload | .offset", ".signatories", `.payload.a // "x"`, ".offset + 1", "if true then int(1) end", "try error catch .offset"},
	} {
		for _, expression := range expressions {
			var got string
			query := lifecycleRecords() + "SELECT pg_typeof(c0)::text FROM (" + sqlOf(t, filterOf(t, e.version, expression)) + ") AS typed LIMIT 1"
			if must(t, e.conn.QueryRow(t.Context(), query).Scan(&got)); got != want {
				t.Errorf("%s is %s, want %s", expression, got, want)
			}
		}
	}
}

func TestWhereAndTheFirstFailure(t *testing.T) {
	t.Parallel()
	e, filter := newEngine(t), filterOf(t, 1, "int(.payload.a)", "int(.payload.b)")
	var err error
	filter.Where, err = grammar.ParseWhere(filter.Source, `.payload.owner.id != "x" and (.payload.a == 0 | not)`)
	must(t, err)
	payloads := `[{"a": 1, "b": 2}, {"owner": {"id": "x"}}, {"owner": "o"}, {"a": 0.0}, {"a": "p", "b": "q"}, {"a": 1}]`
	var got string
	must(t, e.conn.QueryRow(t.Context(), payloadRecords+`SELECT string_agg(concat_ws(' ', _offset, _failure), chr(10) ORDER BY _offset)
		FROM (`+sqlOf(t, filter)+") AS documents", payloads).Scan(&got))
	want := `1
3 {"error": "cannot index \"o\" with \"id\"", "column": null}
5 {"error": "cannot use \"p\" as int", "column": "c0"}
6 {"error": "cannot use null as int", "column": "c1"}`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
