package serve_test

import (
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const walletTables = `
[rollups.balances]
group_by = ["owner"]
values = { total = "sum(amount)", coins = "count()" }
[rollups.supply]
values = { total = "sum(amount)" }
[relations.history]
to = "coins"
on = { owner = "owner" }
[relations.spent]
to = "burns"
on = { owner = "owner" }
[relations.balance]
to = "balances"
on = { owner = "owner" }
`

// wallet serves alice's a, b and d and bob's c at offset 30, where b is archived.
func wallet(t *testing.T) *harness.Server {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(
		harness.Tx(10, ownedNote("a", "alice", 1), ownedNote("b", "alice", 20), ownedNote("c", "bob", 300)),
		harness.Tx(20, harness.Archive(note, "b")),
		harness.Tx(30, ownedNote("d", "alice", 4)),
	)
	p.Install(coinsFilter("held", "active", "")+walletTables, coinsFilter("coins", "lifecycle", ""),
		coinsFilter("mints", "creates", ""), coinsFilter("burns", "archives", ""))
	p.Refresh()
	return p.Serve()
}

func TestRollupsSourcesAndIncludes(t *testing.T) {
	server := wallet(t)
	for _, c := range [][3]string{
		{"balances", `{"min_offset": 30}`, `[{"coins":2,"owner":"alice","total":"5"},{"coins":1,"owner":"bob","total":"300"}]`},
		{"balances", `{"sort": ["-total"], "limit": 1, "fields": ["owner"]}`, `[{"owner":"bob"}]`},
		{"balances", `{"filter": {"coins": {"$gt": 1}}, "fields": ["owner"]}`, `[{"owner":"alice"}]`},
		{"supply", `{"count": true}`, `[{"total":"305"}]`},
		{"held", `{"live": true, "fields": ["amount"]}`, `[{"amount":"1"},{"amount":"300"},{"amount":"4"}]`},
		{"mints", `{"filter": {"amount": 20}, "fields": ["_offset"]}`, `[{"_offset":10}]`},
		{"burns", `{"fields": ["_offset", "amount"]}`, `[{"_offset":20,"amount":"20"}]`},
		{"held", `{"filter": {"owner": "nobody"}, "include": ["spent"]}`, `[]`},
		{"held", `{"filter": {"owner": "bob"}, "fields": ["amount"], "include": ["spent", "balance"], "min_offset": 30}`,
			`[{"amount":"300","balance":[{"coins":1,"owner":"bob","total":"300"}],"spent":[]}]`},
		{"held", `{"limit": 2, "fields": ["owner"], "include": {"history": {"sort": ["-amount"], "limit": 1, "fields": ["amount"]}}}`,
			`[{"_truncated":["history"],"history":[{"amount":"20"}],"owner":"alice"},{"history":[{"amount":"300"}],"owner":"bob"}]`},
		{"held", `{"limit": 1, "fields": ["owner"], "include": {"history": {"live": true, "filter": {"amount": {"$gt": 1}}, "fields": ["amount"]}}}`,
			`[{"history":[{"amount":"4"}],"owner":"alice"}]`},
		{"held", `{"as_of": 10, "limit": 1, "fields": ["owner"], "include": {"history": {"live": true, "fields": ["amount"]}}}`,
			`[{"history":[{"amount":"1"},{"amount":"20"}],"owner":"alice"}]`},
	} {
		if got := encode(t, server.Query(c[0], c[1]).Documents); got != c[2] {
			t.Errorf("%s %s:\n got %s\nwant %s", c[0], c[1], got, c[2])
		}
	}
	included := server.Query("held", `{"limit": 1, "include": ["history"]}`).Documents[0]["history"]
	direct := server.Query("coins", `{"filter": {"owner": "alice"}}`).Documents
	if encode(t, included) != encode(t, direct) {
		t.Errorf("included documents are spelt differently:\n%v\n%v", included, direct)
	}
	for _, c := range [][4]string{
		{"mints", `{"live": true}`, "invalid_request", "creates"},
		{"held", `{"include": ["nothing"]}`, "unknown_relation", `"history"`},
		{"held", `{"include": "spent"}`, "invalid_request", "array"},
		{"held", `{"include": ["spent", "spent"]}`, "invalid_request", "twice"},
		{"held", `{"include": {"spent": {"include": ["x"]}}}`, "invalid_request", "unknown key"},
		{"held", `{"include": {"spent": {"limit": 1001}}}`, "limit_exceeded", "1000"},
		{"held", `{"include": {"spent": {"sort": ["x"]}}}`, "unknown_field", "burns"},
		{"held", `{"include": [` + strings.Repeat(`"spent",`, 8) + `"spent"]}`, "limit_exceeded", "more than 8"},
	} {
		expectProblem(t, server.Post("/query/"+c[0], c[1]), 400, c[2], c[3])
	}
}

func TestOpenAPIDescribesRollupsAndRelations(t *testing.T) {
	server := wallet(t)
	document, err := openapi3.NewLoader().LoadFromData([]byte(server.Get("/openapi.json").Body))
	check(t, err)
	check(t, document.Validate(t.Context()))
	conforms := func(content openapi3.Content, text string) {
		t.Helper()
		var value any
		check(t, json.Unmarshal([]byte(text), &value))
		check(t, content.Get("application/json").Schema.Value.VisitJSON(value))
	}
	for _, c := range [][2]string{
		{"/query/balances", `{}`},
		{"/query/held", `{"include": {"balance": {}, "spent": {}}}`},
		{"/query/held", `{"as_of": 20, "include": {"history": {"limit": 1, "sort": ["amount"]}}}`},
	} {
		operation := document.Paths.Find(c[0]).Post
		conforms(operation.RequestBody.Value.Content, c[1])
		conforms(operation.Responses.Status(200).Value.Content, server.Post(c[0], c[1]).Body)
	}
	if ref := document.Components.Schemas["HeldRow"].Value.Properties["balance"].Value.Items.Ref; !strings.HasSuffix(ref, "/BalancesRow") {
		t.Errorf("the relation balance has items of %q", ref)
	}
	indexes := server.Get("/v1/indexes").Body
	conforms(document.Paths.Find("/v1/indexes").Get.Responses.Status(200).Value.Content, indexes)
	if !strings.Contains(indexes, `"rollups":[{"name":"balances"`) || !strings.Contains(indexes, `{"name":"spent","to":"burns"`) {
		t.Errorf("/v1/indexes lacks a rollup or a relation: %s", indexes)
	}
}

func TestTheLoggedLineEndsTheAdvice(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	log, err := os.Create(filepath.Join(p.Dir, "log"))
	check(t, err)
	t.Cleanup(func() { check(t, log.Close()) })
	p.Logger = slog.New(slog.NewTextHandler(log, nil))
	p.Ingest(harness.Tx(10, ownedNote("a", "alice", 1)))
	var lines []string
	// A new server has forgotten what it advised, so only the new index can keep it quiet.
	for range 2 {
		p.Install(coinsFilter("coins", "lifecycle", strings.Join(lines, "")))
		p.Refresh()
		server := p.ServeWith(runtime.ServeOptions{SlowQuery: time.Nanosecond})
		server.Query("coins", `{"filter": {"owner": "alice"}}`)
		server.Query("coins", `{"filter": {"amount": "987654321"}, "sort": ["owner"]}`)
		server.Query("coins", `{"filter": {"amount": "987654321.5"}, "sort": ["-owner"]}`)
		text := harness.ReadFile(t, log.Name())
		lines = regexp.MustCompile(`indexes = \[\[.*\]\]`).FindAllString(text, -1)
		if len(lines) != 1 || lines[0] != "indexes = [['amount', 'owner']]" || strings.Contains(text, "987654321") {
			t.Fatalf("the log is:\n%s", text)
		}
	}
}
