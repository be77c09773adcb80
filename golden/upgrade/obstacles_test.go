package upgrade_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestAnAdministratorsUpgradeBelongsToCindexsRole(t *testing.T) {
	eachCase(t, "*/diverged", func(s *site, transcript []step) {
		s.compile()
		s.succeed("migrate", "migrations", "--pqs-url", s.Admin.URL)
		s.Expect(`SELECT DISTINCT pg_get_userbyid(owner) FROM (
			SELECT relowner, relnamespace FROM pg_class UNION ALL SELECT proowner, pronamespace FROM pg_proc) AS o (owner, schema)
			WHERE schema IN ('cindex'::regnamespace, 'cindex_internal'::regnamespace)`, harness.Role)
		s.replay(transcript[:2])
	})
}

func TestWhatWouldBeLostStopsTheUpgradeBeforeItBegins(t *testing.T) {
	eachCase(t, "1/diverged", func(s *site, transcript []step) {
		table := "cindex_internal." + s.Value("SELECT min(id) FROM cindex_internal.definitions")
		s.compile()
		released := s.applied()
		for _, mine := range []struct{ create, drop string }{
			{"CREATE VIEW public.mine AS SELECT _offset FROM " + table + "_rows", "DROP VIEW public.mine"},
			{"CREATE VIEW public.mine AS SELECT _offset FROM " + table, "DROP VIEW public.mine"},
			{"CREATE INDEX mine ON " + table + " (_node_id)", "DROP INDEX cindex_internal.mine"},
			{"CREATE TRIGGER mine BEFORE UPDATE ON " + table + " FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()", "DROP TRIGGER mine ON " + table},
			{"CREATE PUBLICATION mine FOR TABLE " + table, "DROP PUBLICATION mine"},
		} {
			s.Admin.Exec(mine.create)
			if outcome := s.TryTern("migrate"); outcome.Code == 0 || !strings.Contains(outcome.Stderr, "mine") || s.applied() != released {
				s.t.Errorf("after %s, tern came to %d: %s", mine.create, s.applied(), outcome)
			}
			s.Admin.Exec(mine.drop)
		}
		s.replay(transcript[:2])
	})
}

func TestGrantsOnPrivateObjectsOutlastTheUpgrade(t *testing.T) {
	eachCase(t, "1/diverged", func(s *site, transcript []step) {
		role := harness.RoleName()
		s.Admin.Exec("CREATE ROLE " + role + " LOGIN PASSWORD 'reader'; GRANT CONNECT ON DATABASE " + s.Value("SELECT current_database()") + " TO " + role)
		s.Exec(`REVOKE EXECUTE ON ALL ROUTINES IN SCHEMA cindex, cindex_internal FROM PUBLIC;
			GRANT USAGE ON SCHEMA cindex, cindex_internal TO ` + role + `;
			GRANT SELECT ON ALL TABLES IN SCHEMA cindex, cindex_internal TO ` + role + `;
			GRANT EXECUTE ON ALL ROUTINES IN SCHEMA cindex, cindex_internal TO ` + role)
		s.replay(transcript[:1])
		s.Expect(`SELECT relname FROM pg_class
			WHERE relnamespace = 'cindex_internal'::regnamespace AND relkind IN ('r', 'p', 'v') AND NOT has_table_privilege('` + role + `', oid, 'SELECT')
			UNION ALL SELECT proname FROM pg_proc WHERE pronamespace = 'cindex_internal'::regnamespace
			AND (NOT has_function_privilege('` + role + `', oid, 'EXECUTE') OR prosqlbody IS NULL AND has_function_privilege('public', oid, 'EXECUTE'))`)
		const query = "SELECT (SELECT count(*) FROM cindex._status), count(*) FROM cindex.old_coins_as_of(100)"
		s.Login(role, "reader").Expect(query, s.Value(query))
	})
}

func TestARoleThatIsGoneDoesNotHoldUpTheUpgrade(t *testing.T) {
	eachCase(t, "1/history", func(s *site, transcript []step) {
		// Roles belong to the cluster, which other tests share, so it is the catalog that gets a name which none has.
		s.Exec(`INSERT INTO cindex_internal.party_roles SELECT 'gone_' || role_name, 'gone_' || schema_name, parties, observer FROM cindex_internal.party_roles;
			DELETE FROM cindex_internal.party_roles WHERE NOT starts_with(role_name, 'gone_');
			UPDATE cindex_internal.party_roles SET schema_name = substr(schema_name, length('gone_') + 1)`)
		s.replay(transcript[:1])
		if listed := s.succeed("party", "list").Stdout; !strings.Contains(listed, "gone_") || strings.Contains(listed, "out of date") {
			s.t.Errorf("party list printed %s", listed)
		}
	})
}
