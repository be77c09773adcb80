package serve_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestIndexes(t *testing.T) {
	t.Parallel()
	nobody := harness.New(t, coinLedger).ServeAuth()
	alice, bob := nobody.As("alice"), nobody.As("bob")
	const long = "123456789012345678901234567890"
	a2, a3 := `{'coins':{'nodes':[{'id':'a2'}]}}`, `{'coins':{'nodes':[{'id':'a3'}]}}`
	const ids = `{nodes{id:_contract_id}}`
	for _, c := range []struct {
		as                     *harness.Server
		query, variables, want string
	}{
		{nobody, `{coins{totalCount nodes{owner}} balances{totalCount}}`, "", `{'coins':{'totalCount':'0','nodes':[]},'balances':{'totalCount':'0'}}`},
		{bob, `{coins(live:true){offset nodes{__typename _offset _effective_at amount _readers _x_gr_f6__df_e_20_1}} balances{nodes{total}}}`, "",
			`{'coins':{'offset':'4','nodes':[{'__typename':'CoinsRow','_offset':'2','_effective_at':'2026-01-01T00:00:02.000000Z','amount':'7',` +
				`'_readers':['bob'],'_x_gr_f6__df_e_20_1':'bob'}]},'balances':{'nodes':[{'total':'7'}]}}`},
		{bob, `{coins(live:true,asOf:1,minOffset:"4")` + ids + `}`, "", `{'coins':{'nodes':[{'id':'a1'}]}}`},
		{alice, `{coins(filter:{amount:{eq:` + long + `}})` + ids + `}`, "", a3},
		{alice, `{coins(filter:{amount:{in:` + long + `.0000000001,lt:1e400}})` + ids + `}`, "", a2},
		{alice, `query($a:Decimal=` + long + `.0000000001){coins(filter:{amount:{gte:$a}})` + ids + `}`, "", a2},
		{alice, `query($f:CoinsFilter){coins(filter:$f)` + ids + `}`, `"f":{"_or":{"data":{"path":"n","gt":` + long + `}}}`, a2},
		{alice, `query($n:Int!){coins(first:$n,orderBy:{amount:DESC}){nodes{...F owner@skip(if:true)}}} fragment F on CoinsRow{data}`, `"n":1`,
			`{'coins':{'nodes':[{'data':{'n':` + long + `.0000000001,'owner':'alice','amount':'` + long + `.0000000001'}}]}}`},
		{alice, `{coins(filter:{_readers:{has:"bob"}}){nodes{a:choices(first:1){hasMore} b:choices(orderBy:{choice:DESC}){nodes{choice coin{nodes{amount}}}}}}}`, "",
			`{'coins':{'nodes':[{'a':{'hasMore':true},'b':{'nodes':[{'choice':'Spend','coin':{'nodes':[{'amount':'1.5'}]}},{'choice':'Peek','coin':{'nodes':[{'amount':'1.5'}]}}]}}]}}`},
		{bob, `{exercisesIndex{nodes{coin{nodes{choices{nodes{choice}}}}}}}`, "", `{'exercisesIndex':{'nodes':[{'coin':{'nodes':[{'choices':{'nodes':[{'choice':'Spend'}]}}]}}]}}`},
	} {
		expectData(t, c.as, c.query, c.variables, c.want)
	}
	got := bob.Get("/graphql?" + url.Values{"query": {"query($l:Boolean){coins(live:$l){totalCount}}"}, "variables": {`{"l":true}`}}.Encode())
	if !strings.Contains(got.Body, `"totalCount":"1"`) {
		t.Errorf("GET gave %s", got.Body)
	}
}

func TestGraphQLRefusals(t *testing.T) {
	t.Parallel()
	server := harness.New(t, coinLedger).Serve()
	var doubling, aliases strings.Builder
	for i := range 60 {
		fmt.Fprintf(&doubling, "fragment F%d on Query{...F%d ...F%[2]d} ", i, i+1)
		fmt.Fprintf(&aliases, "a%d:coins{totalCount} ", i)
	}
	for code, queries := range map[string][]string{
		"invalid_request": {"", `{coins(orderBy:{owner:ASC,amount:ASC}){offset}}`, `{coins(asOf:1.5){offset}}`},
		"invalid_query": {"{", "{nothing}", "mutation{a}", "subscription{a}", "{...A} fragment A on Query{...A}",
			"query A{__typename} query B{__typename}", "query($n:Boolean=true){__typename@skip(if:$n)}"},
		"invalid_operand":     {`{coins(filter:{amount:{eq:"x"}}){offset}}`, `{contract(contractId:"\u0000"){status}}`},
		"invalid_cursor":      {`{coins(after:"x"){offset}}`, `{exercises(after:"1:2x"){offset}}`},
		"unanswerable_offset": {`{coins(asOf:99){offset}}`},
		"limit_exceeded": {
			"{...F0} " + doubling.String() + "fragment F60 on Query{__typename}", "{" + aliases.String() + "}",
			strings.Repeat("{a", 30) + strings.Repeat("}", 30), strings.Repeat("{a", 100_000), "{" + strings.Repeat("a ", 20_000), "{coins(first:1001){offset}}",
			"{coins(first:1000){nodes{choices(first:1000){nodes{choice}}}}}", strings.Repeat(" ", 2<<20),
			"{coins(filter:" + strings.Repeat("{_and:", 100) + "{}" + strings.Repeat("}", 100) + "){offset}}",
		},
	} {
		for _, query := range queries {
			if got := ask(server, query, `"n":null`).Body; !strings.Contains(got, `"code":"`+code+`"`) {
				t.Errorf("%.80s: want %s, got %.300s", query, code, got)
			}
		}
	}
}

func TestSchemaFollowsMigrations(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(1, mint("a1", "alice", "1")))
	filter := "name = \"health\"\nsource = \"lifecycle\"\nversion = 1\n[select]\nowner = '.payload.owner'\n"
	p.Install(filter)
	server := p.Serve()
	if got := ask(server, "{health{status}}", "").Body; !strings.Contains(got, "cindex init --ledger-wide") {
		t.Errorf("without the filters: %s", got)
	}
	p.Install(filter + "1st = '.payload.amount'\n")
	p.Refresh()
	expectData(t, server, "{healthIndex{nodes{_x_1st}}}", "", `{'healthIndex':{'nodes':[{'_x_1st':'1'}]}}`)
}
