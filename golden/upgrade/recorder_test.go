package upgrade_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// The roles that stories use, and the users of their tokens.
const (
	indexer  = harness.Role
	pqs      = harness.OwnerRole
	alice    = "upgrade_alice"
	observer = "upgrade_observer"
	analyst  = "upgrade_analyst"

	treasurer = "tess"
	auditor   = "audrey"
	operator  = "otto"
	bank      = "party:bank" // It signs every contract.
)

func TestRecord(t *testing.T) {
	if !*record {
		t.Skip("`make upgrade-fixture` runs this")
	}
	if *release == "" || *binary == "" {
		t.Fatal("-record needs -release and -binary")
	}
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			r := &recorder{site: newSite(t, *binary), folder: filepath.Join("releases", *release, name)}
			story(r)
			text, err := json.MarshalIndent(r.steps, "", " ")
			must(t, err)
			writeGzip(t, filepath.Join(r.folder, transcriptFile), text)
		})
	}
}

// A recorder takes steps with a release's binary, and notes its answers.
type recorder struct {
	*site
	folder string
	steps  []step
}

// upgrade freezes the site, and starts the transcript on a restored copy. The transcript opens with
// the migration, and then with the rows that SQL must show both during and after it: those of the given views, or of all.
func (r *recorder) upgrade(views ...view) {
	r.freeze(r.folder)
	r.site, r.steps = restore(r.t, r.folder, r.binary), nil
	if views == nil {
		views = r.views()
	}
	r.do("migrate", "")
	r.askRows(views)
	r.do("print", "", "params", "--json")
}

// unpromised are the keys whose values depend on the clock, or are prose.
var unpromised = []string{"lag_seconds", "next_attempt_at", "note"}

func (r *recorder) do(action, as string, args ...string) []json.RawMessage {
	next := step{Do: action, As: as, Args: args}
	for _, value := range decode(r.t, r.take(next)) {
		omit(value)
		next.Answer = append(next.Answer, r.encode(value))
	}
	r.steps = append(r.steps, next)
	return next.Answer
}

func omit(value any) {
	switch v := value.(type) {
	case map[string]any:
		maps.DeleteFunc(v, func(key string, _ any) bool { return slices.Contains(unpromised, key) })
		for _, member := range v {
			omit(member)
		}
	case []any:
		for _, item := range v {
			omit(item)
		}
	}
}

// cindex runs a command line, which must succeed.
func (r *recorder) cindex(line string) {
	r.t.Helper()
	if answer := r.do("run", "", strings.Fields(line)...); answer != nil {
		r.t.Fatalf("cindex %s: %s", line, answer)
	}
}

// refresh may exit with 1, as it does while any index has stopped.
func (r *recorder) refresh(names ...string) {
	r.do("run", "", append([]string{"refresh"}, names...)...)
}

func (r *recorder) ledger(branch string, first, last int) {
	r.do("ingest", "", transactions(branch, first, last)...)
}

// put copies a file of testdata into the project, with each pair of texts replaced.
func (r *recorder) put(path string, pairs ...string) {
	text := harness.ReadFile(r.t, filepath.Join("testdata", path))
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			r.t.Fatalf("%s lacks %s", path, pair[0])
		}
	}
	r.do("write", "", path, strings.NewReplacer(pairs...).Replace(text))
}

func (r *recorder) filters(names ...string) {
	for _, name := range names {
		r.put("filters/" + name + ".toml")
	}
}

// A view is something to select from, and the role that does.
type view struct{ role, from string }

// views lists what the schemas of cindex, of the parties and of the users offer.
func (r *recorder) views() (views []view) {
	for _, readable := range [][2]string{
		{indexer, "cindex"}, {alice, alice}, {observer, "oversight"}, {indexer, "own"}, {analyst, "reports"}, {alice, "wallet"}, {pqs, "direct"},
	} {
		role, schema := readable[0], readable[1]
		for _, from := range r.Rows(`
			SELECT format('%I.%I', schemaname, viewname) FROM pg_views WHERE schemaname = $1 AND viewname <> '_status'
			UNION ALL
			SELECT format('%I.%I(%s)', $1, proname, at) FROM pg_proc, unnest(ARRAY[4, 100, 200, 250]) AS at
			WHERE pronamespace = to_regnamespace($1) AND proargtypes::text = 'bigint'::regtype::oid::text AND ($1 = 'cindex' OR at = 200)
			ORDER BY 1`, schema) {
			views = append(views, view{role, from})
		}
	}
	return views
}

func (r *recorder) askRows(views []view) {
	for _, v := range views {
		r.do("rows", v.role, "SELECT * FROM "+v.from)
	}
}

// askSQL records every row, and the status.
func (r *recorder) askSQL() {
	r.do("rows", indexer, `SELECT name, source, state, "offset", documents, rejected, fallback_records, set_aside, missing, resets, message, warning, next FROM cindex._status`)
	r.askRows(r.views())
}

// askColumns records the type and the order of each view's columns. Others may come between them.
func (r *recorder) askColumns() {
	for _, v := range append(r.views(), view{indexer, "cindex._status"}) {
		if !strings.HasSuffix(v.from, ")") {
			columns := fmt.Sprintf("FROM pg_attribute WHERE attrelid = '%s'::regclass", v.from)
			names := r.Admin.Value("SELECT quote_literal(array_agg(attname)) " + columns)
			r.do("rows", v.role, fmt.Sprintf("SELECT row_number() OVER (ORDER BY attnum), attname, format_type(atttypid, atttypmod), attcollation::regcollation %s AND attname = ANY (%s)", columns, names))
		}
	}
}

// askGrants records the rights of users' roles, and what they allow.
func (r *recorder) askGrants() {
	r.do("rows", indexer, `SELECT c.oid::regclass AS relation, held.attname, a.grantee::regrole, a.privilege_type, a.is_grantable FROM pg_class AS c,
		LATERAL (SELECT NULL::name, c.relacl UNION ALL SELECT attname, attacl FROM pg_attribute WHERE attrelid = c.oid) AS held (attname, acl), aclexplode(held.acl) AS a
		WHERE c.relnamespace::regnamespace::text IN ('cindex', 'ledger') AND a.grantee <> c.relowner`)
	for _, query := range []string{"* FROM cindex.coins", "* FROM cindex.payments", "payer, fee FROM cindex.payments", "* FROM cindex.minted", "* FROM upgrade_alice.coins"} {
		r.do("rows", analyst, "SELECT "+query)
	}
	r.do("rows", alice, "SELECT * FROM cindex.coins")
	r.do("rows", observer, "SELECT * FROM upgrade_alice.coins")
}

// names lists the indexes and rollups.
func (r *recorder) names() []string {
	return r.Rows("SELECT viewname FROM pg_views WHERE schemaname = 'cindex' AND viewname !~ '^_' ORDER BY 1")
}

// askHTTP records what each caller reads from the running server.
func (r *recorder) askHTTP(callers ...string) {
	for _, caller := range callers {
		for _, name := range r.names() {
			r.do("query", caller, name, `{"count": true}`, "")
		}
		r.do("query", caller, "coins", `{"as_of": 200, "live": true, "sort": ["-amount"]}`, "")
		r.do("query", caller, "coins", `{"live": true, "include": {"paid": {"limit": 2}}}`, "")
		r.do("get", caller, "/v1/events?limit=200", "")
		r.do("get", caller, "/v1/rejects?limit=5", "")
	}
}

// pageCursors returns steps that go on from the first page of each index. A rebuilt index refuses its cursor.
func (r *recorder) pageCursors() (steps []step) {
	save := func(caller, name, request string) {
		if next := r.parse(r.client(caller).Post("/query/"+name, request)).Next; next != nil {
			steps = append(steps, step{Do: "query", As: caller, Args: []string{name, request, *next}})
		}
	}
	for _, name := range r.names() {
		save(bank, name, `{"limit": 3}`)
	}
	save(bank, "coins", `{"limit": 7, "sort": ["owner"]}`)
	save(bank, "late_coins", `{"limit": 7, "sort": ["-_offset"]}`)
	save("party:alice", "coins", `{"limit": 2, "sort": ["-amount"], "filter": {"owner": "alice"}}`)
	return steps
}

// eventCursors returns steps that go on from the middle of a feed, by cursor and by id, and from its end.
func (r *recorder) eventCursors(caller, feed string, skip int) (steps []step) {
	first := r.parse(r.client(caller).Get(fmt.Sprintf("/v1/events?%s&limit=%d", feed, skip)))
	var last harness.Posted
	must(r.t, json.Unmarshal(first.Events[skip-1], &last))
	end := r.parse(r.client(caller).Get("/v1/events?after=now&" + feed))
	for _, after := range []string{first.Cursor, last.ID, end.Cursor} {
		steps = append(steps, step{Do: "get", As: caller, Args: []string{"/v1/events?limit=60&" + feed, after}})
	}
	return steps
}

func (r *recorder) doAll(steps []step) {
	for _, next := range steps {
		r.do(next.Do, next.As, next.Args...)
	}
}
