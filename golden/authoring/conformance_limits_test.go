package authoring_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestHugeWorkFailsOnlyItsRecord(t *testing.T) {
	t.Parallel()
	deep := `"` + strings.Repeat("[", 100000) + strings.Repeat("]", 100000) + `"`
	for name, c := range map[string]struct{ expression, small, huge, want string }{
		"range":           {"[range(.payload.v)] | length", "3", "1e9", "3"},
		"literal range":   {"if .payload.v then [range(1e9)] else [] end", "false", "true", "[]"},
		"repeat":          {`"x" * .payload.v | length`, "3", "1000000000000", "3"},
		"decimal":         {"decimal(.payload.v)", `"1e2"`, `"1e999999"`, "100"},
		"literal decimal": {`if .payload.v then decimal("1e999999") else decimal("1") end`, "false", "true", "1"},
		"nesting":         {".payload.v | fromjson", `"[[]]"`, deep, "[[]]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t)
			for i, value := range []string{c.small, c.huge, c.small} {
				p.Ingest(harness.Tx(int64(i+1), harness.Create(iou, fmt.Sprint("c", i+1), `{"v": `+value+`}`)))
			}
			halts := onTemplate("halts", iou, c.expression)
			halts.onError = "halt"
			p.Install(halts.text(t), onTemplate("skips", iou, c.expression).text(t))
			if err := p.TryRefresh(runtime.RefreshOptions{}); err == nil || !strings.Contains(err.Error(), "contract c2") {
				t.Errorf("got %.300v, want a halt on contract c2", err)
			}
			p.Expect("SELECT _contract_id, c0 FROM cindex.halts", "c1|"+c.want)
			p.Expect("SELECT _contract_id, c0 FROM cindex.skips ORDER BY 1", "c1|"+c.want, "c3|"+c.want)
			p.Expect("SELECT index_name, contract_id, column_name, length(error) <= 1000 FROM cindex._rejects", "skips|c2|c0|t")
			p.Expect(`SELECT name, state, "offset" FROM cindex._status ORDER BY 1`, "halts|halted|1", "skips|live|3")
		})
	}
}

// longPipe adds one to .payload.n in each step.
func longPipe(steps int) filterFile {
	return onTemplate("long", iou, ".payload.n"+strings.Repeat(" | (.a? // . + 1)", steps))
}

// wide gives each column its own number, unless the payload has one for it.
func wide(columns int) filterFile {
	f := onTemplate("wide", iou)
	for i := range columns {
		f.columns = append(f.columns, fmt.Sprintf(`decimal(one_of(.payload.a%d.b, "%d"))`, i, i))
	}
	return f
}

func oneContract() harness.Transaction {
	return harness.Tx(1, harness.Create(iou, "c1", `{"n": 7, "a199": {"b": "0.50"}}`))
}

func TestLongAndWideFilters(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(oneContract())
	p.Install(longPipe(50).text(t), wide(200).text(t))
	p.Refresh()
	p.Expect("SELECT c0 FROM cindex.long", "57")
	p.Expect("SELECT c0, c100, c198, c199 FROM cindex.wide", "0|100|198|0.50")
	p.Expect("SELECT state, documents, fallback_records FROM cindex._status", "live|1|0", "live|1|0")
}
