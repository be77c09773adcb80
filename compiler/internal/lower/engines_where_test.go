package lower_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
)

// Some values would mean something else if they were parsed as SQL, JSON, jq or a template.
var parameterValues = map[string]string{
	"P": "bob", "ODD": `o'"\ {{P}} \(1) $1,名`, "KEY": "a", "ZERO": "0", "N": "100.0", "T": "2026-01-01T01:00:00+01:00", "PKG": "app",
	"LIST": `["100", "o'\"\\ {{P}} \\(1) $1,名", "bob"]`, "NONE": "[]",
}

func anyOf(random *rand.Rand, choices string) string {
	all := strings.Split(choices, "¦")
	return all[random.IntN(len(all))]
}

func randomWhere(random *rand.Rand, depth int) string {
	if depth > 0 {
		left, right := randomWhere(random, random.IntN(depth)), randomWhere(random, depth-1)
		return strings.NewReplacer("L", left, "R", right).Replace(anyOf(random, "(L and R)¦(L or R)¦(L and R | not)¦(R | not)"))
	}
	pick := func(choices string) string { return anyOf(random, choices) }
	path := func() string {
		return pick(`.payload.a¦.payload.a¦.payload.b¦.payload["{{KEY}}"]¦.payload.b["{{ZERO}}"]¦.payload.parameters`)
	}
	order, equal := pick(" < ¦ <= ¦ > ¦ >= ¦ == ¦ != "), pick(" == ¦ != ")
	list, party := pick(".signatories¦.observers¦.witnesses"), pick(`"alice"¦"{{P}}"¦"{{ODD}}"¦"b"¦"{{P}}{{P}}"`)
	number := func() string { return pick("decimal¦decimal¦int") + "(" + pick(path()+"¦"+path()+"¦.offset") + ")" }
	switch random.IntN(12) {
	case 9:
		return "(" + pick(path()+"¦.template_fqn¦.offset¦.payload.b.x") + " | IN(" + pick(`"{{LIST}}"¦"{{NONE}}", 3¦"{{P}}"¦"app:Main:A", "bob"¦null, "100"`) + "))"
	case 10:
		return "(" + path() + " | " + pick(`startswith("1")¦test("^[0-9]")¦type == "string"¦not¦.¦.[]?¦length > 3¦. > 5`) + ")"
	case 11:
		return fmt.Sprintf(pick("if %s then %s else false end¦(%s as $x | %s or $x)¦if %s then true else %s end"), randomWhere(random, 0), randomWhere(random, 0))
	case 0:
		return number() + order + pick(`100¦-1¦99.99999999999999999999¦"1e2"¦9007199254740993¦"{{N}}"¦"{{P}}"¦`+number())
	case 1:
		return pick(`100¦"-{{N}}"`) + order + number()
	case 2:
		return "time(" + pick(path()+"¦.created_effective_at") + ")" + order + pick(`"2026-01-01T00:00:00Z"¦"{{T}}"¦time(.payload.b)`)
	case 3:
		return pick(".offset¦.archived_at_offset¦.node_id") + order + pick("0¦-3¦20¦20.5¦2e1¦99999999999999999999")
	case 4, 5:
		return fmt.Sprintf(pick(`(%s | contains([%s]))¦(%s | contains(["alice", %s]))¦any(%s[]; . == %s)¦(%s | any(. == %s))¦%s[] == %s`), list, party)
	case 6:
		return pick(".template_fqn¦.package_name¦.created_effective_at") + equal + pick(`"{{PKG}}:Main:A"¦"app:Main:B"¦"{{PKG}}"`)
	}
	return path() + equal + pick(party+`¦null¦"100"¦"{{N}}"¦`+path())
}

// randomLedger returns the text of a synthetic ledger file.
func randomLedger(random *rand.Rand) string {
	var ledger strings.Builder
	odd, _ := json.Marshal(parameterValues["ODD"])
	values := `"100"¦"100.0"¦100¦"99.999999999999999999995"¦"-100"¦"9"¦9007199254740992¦"9007199254740993"¦1.5¦null¦"bob"¦["bob"]¦{"0":"bob"}¦` +
		`"2026-01-01T00:00:00Z"¦"2026-01-01T00:00:00.000001Z"¦"2025-12-31T20:00:00-05:00"¦` + string(odd)
	parties := []string{`["alice"]`, `["bob"]`, `["alice", "bob"]`, `[` + string(odd) + `, "alice"]`, `[]`}
	write := func(offset int, event string) {
		at := time.Date(2026, 1, 1, 0, 0, offset, 0, time.UTC).Format(time.RFC3339)
		fmt.Fprintf(&ledger, `{"offset": %d, "transaction_id": "tx-%[1]d", "effective_at": %q, "events": [{%s}]}`+"\n", offset, at, event)
	}
	for i := range 40 {
		payload := fmt.Sprintf(`{"a": %s, "b": %s, "parameters": %s}`, anyOf(random, values), anyOf(random, values), anyOf(random, values))
		contract := fmt.Sprintf(`"node_id": 0, "contract_id": "c%d", "template_fqn": %q`, i, anyOf(random, "app:Main:A¦app:Main:B"))
		signatories, observers := parties[random.IntN(4)], parties[random.IntN(5)]
		write(2*i+1, fmt.Sprintf(`"type": "created", %s, "package_name": "app", "package_version": "1.0.0", "package_id": "app-1.0.0", `+
			`"payload": %s, "signatories": %s, "witnesses": %[3]s, "observers": %s, "interface_views": []`, contract, payload, signatories, observers))
		if i%3 == 0 {
			write(2*i+2, `"type": "archived", `+contract)
		}
	}
	return ledger.String()
}

// ledgerEngine has a store on its search path, and a table of its creates with the parameters beside each.
func ledgerEngine(t *testing.T, ledger string) engine {
	t.Helper()
	e := newEngine(t)
	store, err := runtime.OpenStore(t.Context(), e.url, runtime.StoreOptions{Schema: "ledger"})
	must(t, err)
	defer store.Close()
	_, err = store.IngestFile(t.Context(), strings.NewReader(ledger), runtime.IngestOptions{})
	must(t, err)
	_, err = e.conn.Exec(t.Context(), "RESET ALL; SET TimeZone = UTC; SET jit = off; SET search_path = ledger, cindex_internal")
	must(t, err)
	_, err = e.conn.Exec(t.Context(), `CREATE TABLE cindex_internal.records AS SELECT *, created_at_offset AS "offset",
		(create_event_id).node_id::bigint, $1::jsonb AS parameters FROM creates()`, parameterValues)
	must(t, err)
	return e
}

func version2(t *testing.T, where, column string) (open, bound *grammar.Filter) {
	t.Helper()
	open, err := grammar.Parse("f.toml", fmt.Appendf(nil, "name = 'f'\nsource = 'creates'\nversion = 2\nwhere = '%s'\n[select]\nc = '%s'", where, column))
	must(t, err)
	bound, err = open.Bind(parameterValues)
	must(t, err)
	return open, bound
}

// firstStage gives the JSON of each record that the database's predicate keeps, by offset.
func (e engine) firstStage(t *testing.T, where *grammar.Expression) map[int64]string {
	t.Helper()
	query := compiler.Records(grammar.SourceCreates, grammar.Fields(grammar.SourceCreates), where)
	rows, _ := e.conn.Query(t.Context(), `SELECT (record::jsonb -> 'offset')::bigint, record
		FROM (SELECT parameters FROM records LIMIT 1) AS given, LATERAL (`+query.SQL(query.Names, false)+`) AS kept`, pgx.QueryExecModeExec, 1, 79)
	kept := map[int64]string{}
	var offset int64
	var record string
	_, err := pgx.ForEachRow(rows, []any{&offset, &record}, func() error { kept[offset] = record; return nil })
	must(t, err)
	return kept
}

// secondStage gives "true" or the error's message for each record that the filter does not drop, by offset.
func (e engine) secondStage(t *testing.T, filter *grammar.Filter) map[int64]string {
	t.Helper()
	query := sqlOf(t, filter)
	if strings.Contains(query, "{{") {
		t.Errorf("tern would take this for a template:\n%s", query)
	}
	rows, _ := e.conn.Query(t.Context(), `SELECT _offset, coalesce(_failure ->> 'error', _failure::text, 'true') FROM (`+query+`) AS documents`, pgx.QueryExecModeExec)
	verdicts := map[int64]string{}
	var offset int64
	var verdict string
	_, err := pgx.ForEachRow(rows, []any{&offset, &verdict}, func() error { verdicts[offset] = verdict; return nil })
	must(t, err)
	return verdicts
}

func stagesInGo(t *testing.T, where grammar.Expression, records map[int64]string) (first, second map[int64]string) {
	t.Helper()
	program, err := grammar.CompileProgram(where)
	must(t, err)
	first, second = map[int64]string{}, map[int64]string{}
	for offset, text := range records {
		record, err := grammar.DecodeRecord([]byte(text))
		must(t, err)
		if grammar.Preselects(where.Tree, record) {
			first[offset] = text
		}
		if verdict, err := program.Evaluate(record); err != nil {
			second[offset] = err.Error()
		} else if string(verdict) == "true" {
			second[offset] = "true"
		}
	}
	return first, second
}

// checkFirstStageIsUnseen checks that the first stage drops no record which the `where` keeps. In
// a general `where`, it may hide a failure only by the name of the record's template.
func checkFirstStageIsUnseen(t *testing.T, where grammar.Expression, records, first, second map[int64]string) {
	t.Helper()
	general := strings.Contains(where.Text, " IN(") || strings.Contains(where.Text, "if ")
	for offset, verdict := range second {
		if _, passed := first[offset]; !passed && (verdict == "true" || general && !strings.Contains(where.Text, ".template_fqn")) {
			t.Errorf("%s gives %s, and the first stage drops %s", where.Text, verdict, records[offset])
		}
	}
}

func TestEnginesAgreeOnRandomWheres(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 2))
	e := ledgerEngine(t, randomLedger(random))
	records, selective := e.firstStage(t, nil), 0
	const rounds = 200
	for round := range rounds {
		where := randomWhere(random, round%3)
		if strings.Contains(where, `.offset | IN("`) {
			continue // No number is among texts, which the compiler says.
		}
		open, bound := version2(t, where, "1")
		first, second := stagesInGo(t, bound.Where, records)
		for _, filter := range []*grammar.Filter{open, bound} {
			if got := e.firstStage(t, &filter.Where); !maps.Equal(got, first) {
				t.Errorf("%s, with %v open: the first stage keeps %d records in SQL and %d in Go", where, filter.Parameters, len(got), len(first))
			}
			if got := e.secondStage(t, filter); !maps.Equal(got, second) {
				t.Errorf("%s, with %v open\n  SQL  %v\n  gojq %v", where, filter.Parameters, got, second)
			}
		}
		checkFirstStageIsUnseen(t, bound.Where, records, first, second)
		if 0 < len(second) && len(second) < len(records) {
			selective++
		}
	}
	if selective < rounds/3 {
		t.Errorf("only %d of %d conditions tell records apart", selective, rounds)
	}
}

func TestEnginesAgreeOnParametersInColumns(t *testing.T) {
	t.Parallel()
	e := ledgerEngine(t, randomLedger(rand.New(rand.NewPCG(5, 3))))
	records := e.firstStage(t, nil)
	for _, column := range strings.Split(`"{{ODD}}"¦"<{{P}}|\(.payload.a)|{{ODD}}>"¦{"{{KEY}}": 1, a: 2, "{{ODD}}": 3}¦.payload | {"{{KEY}}"}¦`+
		`.payload.b["{{ZERO}}"]¦.payload["{{KEY}}"]?¦[.payload.parameters, .payload.parameters == "{{P}}", "{{P}}"]¦decimal("{{N}}")¦time("{{T}}")¦`+
		`int("{{P}}")¦.observers | map(. + "{{P}}")¦.signatories | join("{{ODD}}") | split("{{P}}")¦try error("{{P}}") catch "{{N}}"¦`+
		`.payload.a < "{{N}}"¦.payload | has("{{KEY}}")¦"{{P}}" | ltrimstr("b") | length¦"{{p}} {{{P}}}"¦.payload | getpath(["{{KEY}}"])`, "¦") {
		open, bound := version2(t, "true", column)
		program, err := grammar.CompileProgram(bound.Columns[0].Expression)
		must(t, err)
		got, err := e.query(t.Context(), sqlOf(t, open))
		if err != nil || len(got) != len(records) {
			t.Fatalf("%s: %d rows, %v", column, len(got), err)
		}
		for i := range got {
			record, err := grammar.DecodeRecord([]byte(records[int64(2*i+1)]))
			must(t, err)
			value, err := program.Evaluate(record)
			want := outcome{value: string(value)}
			if err != nil {
				want.message = err.Error()
			}
			if !same(got[i], want) {
				t.Errorf("%s on record %d\n  SQL  %+v\n  gojq %+v", column, i, got[i], want)
				break
			}
		}
	}
}
