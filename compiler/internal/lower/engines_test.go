package lower_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cindex-project/cindex/golden/pgtest"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// outcome is what an engine makes of one column on one record.
type outcome struct {
	// value is compact JSON, or "" if there is none.
	value    string
	message  string
	deferred bool
}

// engine is a database with cindex's functions, and a collation other than C. The files engines_*
// hold the SQL that runs there to gojq, and both to jaq's recorded results.
type engine struct {
	conn *pgx.Conn
	url  string
	// version is that of the filters that it is given.
	version int
}

var withFunctions = &pgtest.Template{Prepare: func(t testing.TB) string {
	e := openEngine(t, pgtest.Empty)
	_, err := e.conn.Exec(t.Context(), sqlgen.Base(0))
	must(t, err)
	return e.conn.Config().Database
}}

func newEngine(t testing.TB) engine { return openEngine(t, withFunctions) }

func openEngine(t testing.TB, template *pgtest.Template) engine {
	t.Helper()
	url := pgtest.URL(t, template.Copy(t))
	conn := pgtest.Connect(t, url)
	// The functions must not depend on how backslashes are read, nor on the search path.
	_, err := conn.Exec(t.Context(), `SET standard_conforming_strings = off; SET search_path = ''; SET TimeZone = UTC;
		SET jit = off; SET enable_memoize = off; SET statement_timeout = '60s'`)
	must(t, err)
	return engine{conn, url, 1}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filterOf makes a lifecycle filter with the columns c0, c1 and so on.
func filterOf(t testing.TB, version int, expressions ...string) *grammar.Filter {
	t.Helper()
	filter := &grammar.Filter{Name: "test", Source: grammar.SourceLifecycle, Version: version}
	for i, text := range expressions {
		expression, err := grammar.ParseSelect(filter.Source, version, text)
		must(t, err)
		filter.Columns = append(filter.Columns, grammar.Column{Name: fmt.Sprint("c", i), Expression: expression})
	}
	return filter
}

func sqlOf(t testing.TB, filter *grammar.Filter) string {
	t.Helper()
	query, err := evaluationSQL(filter, "records")
	must(t, err)
	return query
}

const payloadRecords = `WITH records AS MATERIALIZED (
	SELECT n AS "offset", nullif(payload, 'null') AS payload
	FROM jsonb_array_elements($1::jsonb) WITH ORDINALITY AS inputs (payload, n))
`

// onPayloads evaluates an expression in SQL with each input as `.`.
func (e engine) onPayloads(t testing.TB, expression string, inputs ...string) []outcome {
	t.Helper()
	query := payloadRecords + sqlOf(t, filterOf(t, e.version, onPayload(expression)))
	outcomes, err := e.query(t.Context(), query, "["+strings.Join(inputs, ",")+"]")
	if err != nil || len(outcomes) != len(inputs) {
		t.Fatalf("%s\n  %d rows, %v\n  on %s", expression, len(outcomes), err, inputs)
	}
	return outcomes
}

func onPayload(expression string) string { return ".payload | (" + expression + "\n)" }

// query gives the outcome of the first column in each row.
func (e engine) query(ctx context.Context, query string, args ...any) ([]outcome, error) {
	rows, _ := e.conn.Query(ctx, query+" ORDER BY 1", append([]any{pgx.QueryExecModeExec}, args...)...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (outcome, error) {
		cells := row.RawValues()
		if cells[1] == nil {
			value, err := cellJSON(row.FieldDescriptions()[2].DataTypeOID, cells[2])
			return outcome{value: value}, err
		}
		var failure struct {
			Error    string
			Deferred bool
		}
		err := json.Unmarshal(cells[1], &failure)
		return outcome{message: failure.Error, deferred: failure.Deferred}, err
	})
}

// cellJSON spells a typed cell as the JSON value that it stands for.
func cellJSON(oid uint32, cell []byte) (string, error) {
	text := string(cell)
	switch {
	case cell == nil:
		return "null", nil
	case oid == pgtype.JSONBOID && text == "null":
		return "", fmt.Errorf("a cell holds JSON null, not NULL")
	case oid == pgtype.JSONBOID || oid == pgtype.Int8OID:
		return text, nil
	case oid == pgtype.BoolOID:
		return fmt.Sprint(text == "t"), nil
	case oid == pgtype.TimestamptzOID:
		var instant pgtype.Timestamptz
		if err := instant.Scan(text); err != nil {
			return "", err
		}
		text = instant.Time.In(time.UTC).Format("2006-01-02T15:04:05.000000Z")
	}
	quoted, err := json.Marshal(text)
	return string(quoted), err
}

// inGojq evaluates an expression on each record.
func (e engine) inGojq(t testing.TB, expression string, records ...string) []outcome {
	t.Helper()
	program, err := grammar.CompileProgram(filterOf(t, e.version, expression).Columns[0].Expression)
	must(t, err)
	outcomes := make([]outcome, len(records))
	for i, text := range records {
		record, err := grammar.DecodeRecord([]byte(text))
		must(t, err)
		value, err := program.Evaluate(record)
		outcomes[i].value = string(value)
		if err != nil {
			message := []rune(err.Error())
			outcomes[i].message = string(message[:min(len(message), 1000)])
		}
	}
	return outcomes
}

// agree checks that the engines give the same for each input, and returns SQL's outcomes.
func (e engine) agree(t testing.TB, expression string, inputs ...string) []outcome {
	t.Helper()
	records := make([]string, len(inputs))
	for i, input := range inputs {
		records[i] = `{"payload":` + input + `}`
	}
	got, want := e.onPayloads(t, expression, inputs...), e.inGojq(t, onPayload(expression), records...)
	for i := range got {
		if !got[i].deferred && !same(got[i], want[i]) {
			t.Errorf("%s\n  on   %s\n  SQL  %+v\n  gojq %+v", expression, inputs[i], got[i], want[i])
			break
		}
	}
	return got
}

// same compares numbers by their spelling.
func same(a, b outcome) bool {
	return a.message == b.message && (a.value == "") == (b.value == "") && reflect.DeepEqual(decode(a.value), decode(b.value))
}

func decode(text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil && err != io.EOF {
		panic(err)
	}
	return value
}
