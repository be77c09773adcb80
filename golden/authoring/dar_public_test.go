package authoring_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/migrate"
)

func public(t *testing.T, name string) *compiler.DAR {
	folder := os.Getenv("CINDEX_DARS")
	path := filepath.Join(folder, name+".dar")
	if _, err := os.Stat(path); folder == "" || err != nil {
		t.Skipf("CINDEX_DARS names no folder with %s.dar", name)
	}
	loaded, err := compiler.LoadDAR(path)
	must(t, err)
	return loaded
}

func TestKnownAnswers(t *testing.T) {
	for name, want := range map[string]struct {
		id     string
		counts [8]int
	}{
		"splice-amulet-0.1.14":               {"3ca1343ab26b453d38c8adb70dca5f1ead8440c42b59b68f070786955cbf9ec1", [8]int{37, 17, 26, 83, 0, 175, 5, 15}},
		"splice-api-token-holding-v1-1.0.0":  {"718a0f77e505a8de22f188bd4c87fe74101274e9d4cb1bfac7d09aec7158d35b", [8]int{31, 1, 0, 0, 1, 3, 0, 0}},
		"canton-builtin-admin-workflow-ping": {"de2cc2f90eb523414ff54e899951dadd8789a4c07e0f71f6d6c9eaf57d412a54", [8]int{30, 3, 6, 18, 0, 18, 0, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			l, choices := public(t, name).List(), 0
			for _, template := range l.Templates {
				choices += len(template.Choices)
			}
			got := [8]int{len(l.Packages), l.Modules, len(l.Templates), choices, len(l.Interfaces), l.Records, l.Variants, l.Enums}
			if got != want.counts || l.PackageID != want.id {
				t.Errorf("got %s %v, want %v", l.PackageID, got, want)
			}
		})
	}
}

func TestExamplesFitTheirPackages(t *testing.T) {
	dars := []*compiler.DAR{public(t, "splice-amulet-0.1.22"), public(t, "splice-wallet-0.1.23"), public(t, "splice-dso-governance-0.1.28")}
	filters, err := grammar.Load(filepath.Join(harness.Root(t), "examples", "filters"))
	must(t, err)
	_, err = compiler.Refine(filters, dars)
	must(t, err)
}

func TestAmuletFiltersIndexTheRecordings(t *testing.T) {
	files, err := public(t, "splice-amulet-0.1.22").Filters()
	must(t, err)
	var filters []*grammar.Filter
	for _, file := range files {
		parsed, err := grammar.Parse(file.Name, []byte(file.Text))
		must(t, err)
		filters = append(filters, parsed)
	}
	plan, err := compiler.Compile(filters)
	must(t, err)
	for _, index := range plan.Explanations {
		for _, column := range index.Columns {
			if column.Reason != "no record falls back" {
				t.Errorf("%s.%s can need gojq", index.Name, column.Name)
			}
		}
	}
	migration, err := migrate.Print(plan.Indexes)
	must(t, err)
	installed := harness.Prepared(func(p *harness.Project) {
		const defaultLocks = 64 * 100 // max_locks_per_transaction times max_connections
		p.Exec("BEGIN")
		p.Exec(migration)
		locks, err := strconv.Atoi(p.Value("SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid()"))
		must(t, err)
		p.Exec("COMMIT")
		if t.Logf("%d filters take %d locks", len(files), locks); locks > defaultLocks {
			t.Errorf("that is more than %d", defaultLocks)
		}
	})
	for _, name := range harness.Recordings(t) {
		// The excerpts have placeholders for values, and the others no Amulet.
		if strings.HasPrefix(name, "amulet") || strings.Contains(name, "net-") {
			t.Run(name, func(t *testing.T) {
				p := harness.New(t, installed)
				p.IngestRecording(name)
				p.Refresh()
				documents := 0
				for _, status := range p.Statuses() {
					documents += int(status.Documents)
				}
				if documents == 0 {
					t.Error("nothing was indexed")
				}
				p.Expect("SELECT count(*) FROM cindex._rejects", "0")
			})
		}
	}
}
