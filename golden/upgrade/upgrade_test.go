package upgrade_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestUpgradeGivesTheReleasedAnswers(t *testing.T) {
	eachCase(t, "*/*", func(s *site, transcript []step) {
		released := s.folder()
		s.replay(transcript[:1])
		upgraded := s.folder()
		for name, text := range released {
			if name != "cindex.lock" && name != "tern.conf" && upgraded[name] != text {
				s.t.Errorf("compile changed %s", name)
			}
		}
		s.compile()
		if diff := cmp.Diff(upgraded, s.folder()); diff != "" {
			s.t.Errorf("a second compile wrote:\n%.2000s", diff)
		}
		s.succeed("compile", "filters", "migrations", "--check")
		s.replay(transcript[1:])
	})
}

// tern is stopped before each file, and then killed at the end of it. Of a long upgrade, `make test` takes four files.
func TestInterruptedUpgradeLosesNothing(t *testing.T) {
	eachCase(t, "*/*", func(s *site, transcript []step) {
		// A transcript opens with the migration, and the rows that show throughout it.
		opening := transcript[1:]
		opening = opening[:slices.IndexFunc(opening, func(next step) bool { return next.Do != "rows" })]

		closing := s.files() + 1
		s.compile()
		first, last := s.applied()+1, s.files()
		if first > last {
			s.t.Skip("this build has nothing to add to that release")
		}
		for number := first; number <= last && !s.t.Failed(); number++ {
			if !*everyFile && last-first > 5 && !slices.Contains([]int{first, closing + 1, (first + last) / 2, last}, number) {
				continue
			}
			s.t.Logf("migration %d of %d", number, last)
			s.Tern("migrate", "-d", strconv.Itoa(number-1))
			s.killTern()
			if applied := s.applied(); applied != number-1 {
				s.t.Fatalf("tern's table says %d after the kill", applied)
			}
			s.replay(opening)
			if number > closing && s.upgrades(number) {
				s.expectClosed(number == closing+1)
			}
		}
		s.replay(transcript[:slices.IndexFunc(transcript, func(next step) bool { return next.Do == "ingest" })])
	})
}

// upgrades reports whether a migration is part of an upgrade. Ordinary ones may follow those.
func (s *site) upgrades(number int) bool {
	return strings.Contains(harness.ReadFile(s.t, s.migrationPaths()[number-1]), "cindex_internal.continue_upgrade()")
}

// expectClosed checks that the catalog refuses work in the middle of an upgrade.
func (s *site) expectClosed(everyCommand bool) {
	commands := []string{"refresh", "status"}
	if everyCommand {
		commands = s.catalogCommands()
	}
	s.expectRefusals(commands, "tern migrate")
	if err := s.TryExec("CALL cindex.refresh()"); err == nil {
		s.t.Error("CALL cindex.refresh() ran in the middle of the upgrade")
	}
}

// killTern ends tern's session when it has done all the work of the next file, and waits to write its own table.
func (s *site) killTern() {
	holder := s.Admin.Another()
	holder.Exec("BEGIN; LOCK " + s.ternTable() + " IN SHARE MODE")
	ended := make(chan harness.Outcome, 1)
	go func() { ended <- s.TryTern("migrate") }()
	harness.Eventually(s.t, func() error {
		if len(ended) > 0 {
			s.t.Fatalf("tern ended by itself: %s", <-ended)
		}
		// A transaction has an id once it has written.
		return s.Admin.TryExec(`DO $$ BEGIN
			PERFORM pg_terminate_backend(pid) FROM pg_stat_activity
			WHERE backend_xid IS NOT NULL AND ` + holder.Value("SELECT pg_backend_pid()") + ` = ANY (pg_blocking_pids(pid));
			ASSERT FOUND, 'tern is not waiting';
		END $$`)
	})
	if outcome := <-ended; outcome.Code == 0 {
		s.t.Fatalf("tern did not notice: %s", outcome)
	}
	holder.Exec("ROLLBACK")
}

// ternTable is the version table, wherever it is now.
func (s *site) ternTable() string {
	return s.Admin.Value("SELECT schemaname || '.' || tablename FROM pg_tables WHERE tablename = 'cindex_schema_version'")
}

func (s *site) applied() int {
	number, err := strconv.Atoi(s.Value("SELECT version FROM " + s.ternTable()))
	must(s.t, err)
	return number
}

func (s *site) migrationPaths() []string {
	paths, err := filepath.Glob(filepath.Join(s.Migrations, "*.sql"))
	must(s.t, err)
	return paths
}

func (s *site) files() int { return len(s.migrationPaths()) }

// folder returns the text of each file in the migrations folder.
func (s *site) folder() map[string]string {
	entries, err := os.ReadDir(s.Migrations)
	must(s.t, err)
	texts := map[string]string{}
	for _, entry := range entries {
		texts[entry.Name()] = harness.ReadFile(s.t, filepath.Join(s.Migrations, entry.Name()))
	}
	return texts
}
