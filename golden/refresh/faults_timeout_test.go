package refresh_test

import (
	"fmt"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// slowed returns a project whose role has a statement_timeout of two seconds, and in which storing a row of pays takes some seconds.
func slowed(t *testing.T, seconds string) *harness.Project {
	t.Helper()
	p := refreshed(t, pays("", ""), contracts("ious", "active", "", ""))
	p.Exec(fmt.Sprintf(`CREATE FUNCTION cindex_internal.slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(%s); RETURN NEW; END';
		CREATE TRIGGER slow BEFORE INSERT ON cindex_internal.%s FOR EACH ROW EXECUTE FUNCTION cindex_internal.slow()`,
		seconds, p.Value("SELECT id FROM cindex_internal.definitions WHERE index_name = 'pays'")))
	p.Admin.Exec(fmt.Sprintf("ALTER ROLE %s IN DATABASE %s SET statement_timeout = '2s'", p.Value("SELECT current_user"), p.Value("SELECT current_database()")))
	for n := range int64(8) {
		id := fmt.Sprint("late", n)
		p.Ingest(harness.Tx(60+n, createFor(id, "bob", "1"), payFor(id, "bob", "1")))
	}
	return p
}

const positions = `SELECT name, state, "offset" FROM cindex._status ORDER BY 1`

func TestAWindowShrinksToFitAStatementTimeout(t *testing.T) {
	p := slowed(t, "0.3")
	p.Run("refresh")
	p.Expect(positions, "ious|live|67", "pays|live|67")
	p.Expect("SELECT count(*) FROM cindex.pays", "12")
}

func TestAnIndexThatFitsNoStatementTimeoutFailsAlone(t *testing.T) {
	p := slowed(t, "60")
	mentions(t, p.TryRun("refresh"), "pays (failed)", "statement timeout")
	p.Expect(positions, "ious|live|67", "pays|failed|50")
}
