package authoring_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestCompileRemovesOnlyWhatItIsToldTo(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.WriteFilters(namedFilter("a"), namedFilter("b"))
	p.WriteFile("cindex.toml", "[[subscriptions]]\nname = 'wallet'\ntemplates = ['app:Main:Iou']\n")
	p.Run("compile", "filters", "migrations")
	lock := projectFile(t, p, "migrations/cindex.lock")

	failsWith(t, p.TryRun("compile", "filters/a.toml", "migrations"), "install b,", "Only one file")

	p.RemoveFilter("b")
	p.WriteFile("filters/money/b.toml", namedFilter("b"))
	mentions(t, p.Run("compile", "filters", "migrations").Stdout, "nothing changed")
	mentions(t, p.Run("validate", "filters").Stdout, "b: ok")

	if err := os.Rename(filepath.Join(p.Dir, "cindex.toml"), filepath.Join(p.Dir, "elsewhere.toml")); err != nil {
		t.Fatal(err)
	}
	failsWith(t, p.TryRun("compile", "filters", "migrations"), "--remove wallet_contracts", "--config")
	failsWith(t, p.TryRun("compile", "filters", "migrations", "--check"), "wallet_contracts")
	p.RemoveFilter("a")
	failsWith(t, p.TryRun("compile", "filters", "migrations", "--remove", "a"), "install wallet_contracts,")
	if projectFile(t, p, "migrations/cindex.lock") != lock {
		t.Error("a compile that failed wrote a migration")
	}

	mentions(t, p.Run("compile", "filters", "migrations", "--remove", "a", "--config", "elsewhere.toml").Stdout, "a is removed")
	p.Migrate()
	p.Expect("SELECT name FROM cindex._status WHERE state = 'removed'", "a")
}
