package serve_test

import (
	"fmt"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestDeployBehindPgBouncerBuildsPastAStatementTimeout(t *testing.T) {
	needTools(t)
	p := harness.New(t)
	p.Ingest(harness.Tx(1, textNote("a")))
	p.Install("indexes = [['id']]\n" + pooledNotes)
	p.Admin.Exec(fmt.Sprintf(`ALTER ROLE %s IN DATABASE %s SET statement_timeout = '2s';
		CREATE FUNCTION public.slow() RETURNS event_trigger LANGUAGE plpgsql AS $$
			BEGIN PERFORM pg_sleep(2.1) WHERE current_query() LIKE '%%CONCURRENTLY%%(id,%%'; END $$;
		CREATE EVENT TRIGGER slow ON ddl_command_start WHEN TAG IN ('CREATE INDEX') EXECUTE FUNCTION public.slow()`,
		harness.Role, p.Value("SELECT current_database()")))
	url := startPooler(t, p)(p.URL)
	p.Start("refresh", "--follow", "--pqs-url", url)
	p.Admin.Await("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'", "1")
	p.Await("SELECT indexed FROM cindex_internal.generations", "0")
	for range 10 {
		if out := p.StartCommand(p.Command("psql", url, "-XAtc", "SHOW statement_timeout")).Wait(); out.Stdout != "2s\n" {
			t.Fatal(out)
		}
	}
}
