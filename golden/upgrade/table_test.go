package upgrade_test

import "testing"

func TestUpgradeMovesTheVersionTableOutOfPublic(t *testing.T) {
	for name, migrate := range map[string]func(*site){
		"tern":   func(s *site) { s.Tern("migrate") },
		"cindex": func(s *site) { s.succeed("migrate") },
	} {
		t.Run(name, func(t *testing.T) {
			eachCase(t, "*/diverged", func(s *site, _ []step) {
				// The folder works as it was released.
				s.Tern("migrate")
				s.Expect("SELECT count(*) FROM "+releasedTernTable, "1")
				s.compile()
				migrate(s)
				s.Expect("SELECT schemaname FROM pg_tables WHERE tablename = 'cindex_schema_version'", "cindex_migrations")
				s.Tern("migrate")
				if s.applied() != s.files() {
					s.t.Errorf("the table says %d of %d", s.applied(), s.files())
				}
			})
		})
	}
}
