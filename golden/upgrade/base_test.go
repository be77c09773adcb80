package upgrade_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// A binary refuses a catalog only by its version, so two releases that differ must not share one.
func TestAChangeSinceAReleaseRaisesTheVersion(t *testing.T) {
	eachCase(t, "*/diverged", func(s *site, _ []step) {
		files := s.files()
		last := harness.ReadFile(s.t, s.migrationPaths()[files-1])
		released, err := strconv.Atoi(regexp.MustCompile(`"catalog": (\d+)`).FindStringSubmatch(last)[1])
		must(s.t, err)
		s.compile()
		if changed := s.files() > files; changed != (catalog.Version > released) {
			s.t.Errorf("the release has catalog version %d and this build %d, but compile wrote %d files", released, catalog.Version, s.files()-files)
		}
	})
}

// describeBase lists the columns, constraints and routines of cindex's schemas, but for those of indexes and rollups.
const describeBase = `
WITH fixed AS (
  SELECT oid, relname FROM pg_class
  WHERE relnamespace = 'cindex_internal'::regnamespace AND relkind IN ('r', 'v', 'c') AND relname !~ '_[0-9a-f]{12}|^_former_')
SELECT concat_ws(' ', relname, attname, format_type(atttypid, atttypmod), attcollation::regcollation, attnotnull, pg_get_expr(adbin, adrelid))
FROM fixed JOIN pg_attribute ON attrelid = fixed.oid AND attnum > 0 AND NOT attisdropped LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
UNION ALL
SELECT relname || ' ' || pg_get_constraintdef(c.oid) FROM fixed JOIN pg_constraint AS c ON conrelid = fixed.oid
UNION ALL
SELECT regexp_replace(pg_get_indexdef(indexrelid), 'INDEX \S+', 'INDEX') FROM fixed JOIN pg_index ON indrelid = fixed.oid
UNION ALL
SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace = 'cindex_internal'::regnamespace AND proname !~ '_[0-9a-f]{12}|^_former_'
ORDER BY 1`

func TestAnUpgradedBaseEqualsANewOne(t *testing.T) {
	eachCase(t, "*/diverged", func(s *site, transcript []step) {
		s.replay(transcript[:1])
		fresh := harness.New(s.t)
		fresh.Install(coins)
		want := fresh.Rows(describeBase)
		if diff := cmp.Diff(want, s.Rows(describeBase)); diff != "" || len(want) < 400 {
			s.t.Errorf("of %d lines (- new, + upgraded):\n%s", len(want), diff)
		}
	})
}

// nextChanges are what a later release might do. Each is a file, a piece of it, and what takes its place.
var nextChanges = [][3]string{
	// A function gains a result column.
	{"sqlgen/internal/base/history/50_bases.sql", "RETURNS TABLE (name text, message text)\nLANGUAGE sql STABLE AS $$\n  SELECT g.index_name,",
		"RETURNS TABLE (generation integer, name text, message text)\nLANGUAGE sql STABLE AS $$\n  SELECT g.id, g.index_name,"},
	// A private view and a public one each gain a column.
	{"sqlgen/internal/base/lifecycle/95_status.sql", "SELECT g.id, g.index_name,", "SELECT g.definition, g.id, g.index_name,"},
	{"sqlgen/internal/base/access/20_served.sql", "r.column_name, r.error\nFROM", "r.column_name, r.error, r.generation\nFROM"},
	// Every index gains a reserved column, which stands before the filter's.
	{"compiler/internal/shape/layout.go", `OfAudience: "observers"},`,
		`OfAudience: "observers"}, {Column: catalog.Column{Name: "_again", Type: "text[]"}, OfAudience: "readers"},`},
	// Nobody sees a row that carol may read.
	{"sqlgen/internal/base/access/10_visibility.sql", "RETURN arrayoverlap(readers, reading) OR", "RETURN arrayoverlap(readers, reading) AND 'carol' <> ALL (readers) OR"},
}

// buildNext builds cindex with nextChanges.
func buildNext(t *testing.T) string {
	dir, replaced := t.TempDir(), map[string]string{}
	for i, change := range nextChanges {
		path, err := filepath.Abs(filepath.Join("..", "..", change[0]))
		must(t, err)
		before, after, found := strings.Cut(harness.ReadFile(t, path), change[1])
		if !found {
			t.Fatalf("%s no longer has %q", change[0], change[1])
		}
		replaced[path] = filepath.Join(dir, strconv.Itoa(i))
		must(t, os.WriteFile(replaced[path], []byte(before+change[2]+after), 0o600))
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": replaced})
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))
	binary := filepath.Join(dir, "cindex")
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-overlay", filepath.Join(dir, "overlay.json"), "-o", binary, "../../cmd/cindex")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return binary
}

const coins = `name = "coins"
source = "lifecycle"
version = 2
where = '.template_fqn == "app:Main:Coin"'
[select]
owner = 'party(.payload.owner)'
amount = 'decimal(.payload.amount)'
[rollups.balances]
group_by = ["owner"]
values = { total = "sum(amount)", least = "min(amount)" }
visible_to = "owner"
`

// coinViews are a stored view, and one that is computed from it on request.
var coinViews = []string{
	"name = 'owned'\nsource = 'sql'\nversion = 2\nper = ['owner']\ninputs = ['coins']\nsql = 'SELECT sum(amount) FROM coins'\ncolumns.sum = 'numeric'",
	"name = 'in_all'\nsource = 'sql'\nversion = 2\nkey = []\ninputs = ['coins', 'owned']\nsql = 'SELECT count(*), (SELECT sum FROM owned) FROM coins'\ncolumns = { count = 'bigint', sum = 'numeric' }",
}

func bobsCoin(id, amount string, observers ...string) harness.Event {
	return harness.Create("app:Main:Coin", id, `{"owner": "bob", "amount": "`+amount+`"}`).SignedBy("bob").ObservedBy(observers...)
}

func TestTheNextUpgrade(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(1, bobsCoin("own", "1"), bobsCoin("shared", "2", "carol")))
	p.Install(append(coinViews, coins)...)
	p.Refresh()
	bob := p.PartyRole(false, "bob")
	bob.Exec("CREATE TEMPORARY VIEW mine AS SELECT amount FROM coins; CREATE TEMPORARY VIEW earlier AS SELECT amount FROM coins_as_of(1)")
	p.Exec(`CREATE VIEW public.report AS SELECT sum(amount) FROM cindex.coins;
		CREATE VIEW public.history AS SELECT sum(amount) FROM cindex.coins_as_of(1);
		CREATE VIEW public.watch AS SELECT state, (SELECT count(*) FROM cindex._rejects) FROM cindex._status WHERE name = 'coins';
		CREATE VIEW public.overall AS TABLE cindex.in_all`)
	bob.Expect("SELECT * FROM mine ORDER BY 1", "1", "2")

	next := &site{Project: p, t: t, binary: buildNext(t)}
	next.migrate("", nil)
	p.Ingest(harness.Tx(2, bobsCoin("later", "4")))
	next.succeed("refresh")
	next.succeed("verify")

	p.Expect("SELECT _again, amount FROM cindex.coins ORDER BY 2", "{bob}|1", "{bob,carol}|2", "{bob}|4")
	p.Expect("SELECT * FROM public.report, public.history, public.watch, cindex.balances", "7|3|live|0|bob|7|1")
	bob.Expect("SELECT * FROM mine ORDER BY 1", "1", "4")
	bob.Expect("SELECT * FROM earlier", "1")
	bob.Expect("SELECT count(_again) FROM coins", "2")
	p.Expect("TABLE public.overall", "3|7")
	bob.Expect("TABLE in_all", "2|NULL")
	p.Expect("SELECT count(*) FROM cindex_internal.generations", "3")

	server := p.ServeAuth()
	for _, answer := range []harness.Response{server.As("bob").Post("/query/coins", "{}"), server.As("bob").Get("/v1/events")} {
		if !strings.Contains(answer.Body, `"later"`) || strings.Contains(answer.Body, `"shared"`) {
			t.Errorf("the new rule has not reached the server: %s", answer.Body)
		}
	}
}

func TestAFollowerStopsWhenTheCatalogIsUpgraded(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(1, bobsCoin("own", "1")))
	p.Install(coins)
	follower := p.Start("refresh", "--follow")
	p.Await("SELECT state FROM cindex._status", "live")
	p.Exec("UPDATE cindex_internal.catalog SET version = version + 1")
	p.Ingest(harness.Tx(2, bobsCoin("later", "4")))
	if outcome := follower.Wait(); outcome.Code != 1 || !strings.Contains(outcome.Stderr, "upgrade cindex") {
		t.Errorf("got %s", outcome)
	}
	p.Expect("SELECT count(*) FROM cindex.coins", "1")
	if err := p.TryExec("SELECT cindex_internal.advance($1, 'pqs', ARRAY[1], 2, true, false)", catalog.Version); err == nil || !strings.Contains(err.Error(), catalog.WrongVersion) {
		t.Errorf("a window of the version before gave %v", err)
	}
}
