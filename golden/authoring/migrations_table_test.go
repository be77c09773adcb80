package authoring_test

import (
	"net/url"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const relationsInPublic = "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace"

func TestMigratingLeavesNothingInSchemaPublic(t *testing.T) {
	t.Parallel()
	byCindex := func(p *harness.Project) { p.Run("migrate") }
	byTern := func(p *harness.Project) { p.Tern("migrate") }
	with := func(env func(*harness.Project, *url.URL) []string) func(*harness.Project) {
		return func(p *harness.Project) {
			address, _ := url.Parse(p.URL) // The harness wrote it.
			p.Env = env(p, address)
			p.Tern("migrate")
		}
	}
	pooled := with(func(p *harness.Project, _ *url.URL) []string {
		return []string{"CINDEX_PQS_URL=" + p.URL + "&pool_max_conns=2&pool_min_conns=1"}
	})
	bare := with(func(_ *harness.Project, a *url.URL) []string {
		a.RawQuery = ""
		return []string{"CINDEX_PQS_URL=" + a.String()}
	})
	variables := with(func(_ *harness.Project, a *url.URL) []string {
		return []string{"CINDEX_PQS_URL=", "PGHOST=" + a.Hostname(), "PGPORT=" + a.Port(), "PGDATABASE=" + a.Path[1:], "PGUSER=" + harness.Role, "PGPASSWORD=" + harness.Role}
	})
	for name, ways := range map[string][2]func(*harness.Project){
		"cindex first": {byCindex, byTern}, "tern first": {pooled, byCindex}, "tern alone": {variables, bare},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t, harness.NoStore)
			for i, filter := range []string{"a", "b"} {
				p.WriteFilters(namedFilter(filter))
				p.Compile()
				ways[i](p)
				p.Expect(relationsInPublic)
			}
			p.Expect("SELECT version FROM cindex_migrations.cindex_schema_version", "3")
		})
	}
}
