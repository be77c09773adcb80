package upgrade_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// catalogCommands has a line for each command that reads the catalog.
func (s *site) catalogCommands() []string {
	scan := httptest.NewServer(http.NotFoundHandler())
	s.t.Cleanup(scan.Close)
	return []string{
		"refresh", "refresh --follow", "serve --listen 127.0.0.1:0", "status", "verify", "doctor", "events", "subscriptions", "audit",
		"params", "params set ISSUER=bank", "prune", "resume --accept-gap", "rebuild old_coins", "drop old_coins --retired", "redact nothing",
		"org list", "org create new", "org drop new", "role list", "role create new --org new", "role grant new --user u", "role revoke new --user u", "role drop new",
		"party list", "party add alice --role " + alice, "party remove " + alice,
		"deliveries status", "deliveries list", "deliveries retry 1", "deliveries give-up 1", "deliveries discard 1", "deliveries enable coins", "deliveries replay coins --from 1 --to 2",
		"ingest scan --url " + scan.URL + "/api/scan",
	}
}

// lacks reports whether the binary is older than a command.
func (s *site) lacks(line string) bool {
	return strings.Contains(s.start(append(strings.Fields(line), "--help")...).Wait().Stderr, "unknown command")
}

// expectRefusals checks that each command exits with 1, and gives all of the advice.
func (s *site) expectRefusals(commands []string, advice ...string) {
	s.t.Helper()
	for _, line := range commands {
		process := s.start(strings.Fields(line)...)
		harness.Eventually(s.t, func() error {
			if !process.Ended() {
				return errors.New("cindex " + line + " goes on: " + process.Stderr())
			}
			return nil
		})
		outcome := process.Wait()
		for _, words := range advice {
			if outcome.Code != 1 || !strings.Contains(outcome.Stdout+outcome.Stderr, words) {
				s.t.Errorf("cindex %s: want exit status 1 and %q, got %s", line, words, outcome)
				break
			}
		}
	}
}

// expectFolderRefused also checks that nothing is written.
func (s *site) expectFolderRefused() {
	s.t.Helper()
	before := s.folder()
	s.expectRefusals([]string{"compile filters migrations", "compile filters migrations --check", "migrate"}, "upgrade cindex")
	if diff := cmp.Diff(before, s.folder()); diff != "" {
		s.t.Errorf("the folder was changed:\n%.2000s", diff)
	}
}

func TestOlderCatalogIsRefused(t *testing.T) {
	eachCase(t, "1/diverged", func(s *site, _ []step) {
		s.expectRefusals(s.catalogCommands(), "cindex compile", "tern migrate")
	})
}

func TestReleaseRefusesTheUpgrade(t *testing.T) {
	if *binary == "" || *record {
		t.Skip("`make test-releases` runs this")
	}
	eachCase(t, *release+"/diverged", func(s *site, transcript []step) {
		first := s.files() + 1
		s.compile()
		if first > s.files() {
			s.t.Skip("this build has nothing to add to that release")
		}
		current := s.binary
		s.binary = *binary
		s.expectFolderRefused()
		for _, destination := range []int{first, s.files()} {
			s.Tern("migrate", "-d", strconv.Itoa(destination))
			s.expectRefusals(slices.DeleteFunc(s.catalogCommands(), s.lacks), "upgrade cindex")
		}
		s.binary = current
		s.replay(transcript)
	})
}

func TestReleaseRefusesTheUpgradedStore(t *testing.T) {
	if *binary == "" || *record {
		t.Skip("`make test-releases` runs this")
	}
	eachCase(t, *release+"/diverged", func(s *site, _ []step) {
		const version = "SELECT format FROM ledger.__cindex_store"
		released := s.Owner.Value(version)
		s.ingest("", transactions("a", 23, 23))
		if s.Owner.Value(version) == released {
			s.t.Skip("the store has not changed since that release")
		}
		s.binary = *binary
		s.expectRefusals([]string{"ingest synthetic --pqs-url " + s.Owner.URL}, "has store")
	})
}

// The version in the catalog is the one name of cindex_internal that every release reads.
func TestNewerCatalogIsRefused(t *testing.T) {
	eachCase(t, "1/diverged", func(s *site, transcript []step) {
		s.replay(transcript[:1])
		s.Exec("UPDATE cindex_internal.catalog SET version = version + 1")
		s.expectRefusals(s.catalogCommands(), "upgrade cindex")
	})
}

func TestNewerFolderIsRefused(t *testing.T) {
	eachCase(t, "1/diverged", func(s *site, _ []step) {
		raise := func(text, key string) string {
			at := regexp.MustCompile(`(?m)^` + key + `(\d+)`).FindStringSubmatchIndex(text)
			return text[:at[2]] + "1000" + text[at[3]:]
		}
		s.WriteFile("migrations/cindex.lock", raise(s.folder()["cindex.lock"], "version = "))
		s.expectFolderRefused()

		// A folder may have no lock file. A migration holds its own hash, which leaves itself out.
		must(s.t, os.Remove(filepath.Join(s.Migrations, "cindex.lock")))
		path := s.migrationPaths()[s.files()-1]
		released := harness.ReadFile(s.t, path)
		hash := regexp.MustCompile(`this_hash CONSTANT text := '(\w+)'`).FindStringSubmatch(released)[1]
		for _, key := range []string{`  "version": `, `  "catalog": `} {
			text := raise(released, key)
			signed := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimSpace(strings.ReplaceAll(text, hash, "")))))
			must(s.t, os.WriteFile(path, []byte(strings.ReplaceAll(text, hash, signed)), 0o600))
			s.expectFolderRefused()
		}
	})
}
