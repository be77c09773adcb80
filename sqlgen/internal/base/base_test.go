package base

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

var (
	comment    = regexp.MustCompile(`(?m)--.*$`)
	definition = regexp.MustCompile(`CREATE (?:OR REPLACE )?(?:UNLOGGED )?(?:FUNCTION|PROCEDURE|VIEW|TYPE|TABLE IF NOT EXISTS) cindex_internal\.(\w+)`)
	reference  = regexp.MustCompile(`cindex_internal\.([a-z]\w*)`)
)

func code(path string) string { return comment.ReplaceAllString(read(path), "") }

// upwardCalls lists the names that a script uses, and that neither it nor one before it defines.
// The jq library is recursive, so its files may use each other.
func upwardCalls(paths []string, text func(path string) string) (found []string) {
	defined := map[string]bool{}
	for i, file := range paths {
		for _, other := range paths[i:] {
			if other == file || path.Dir(file) == "jq" && path.Dir(other) == "jq" {
				for _, match := range definition.FindAllStringSubmatch(text(other), -1) {
					defined[match[1]] = true
				}
			}
		}
		for _, match := range reference.FindAllStringSubmatch(text(file), -1) {
			if !defined[match[1]] {
				found = append(found, file+" uses "+match[1])
			}
		}
	}
	return slices.Compact(found)
}

func TestFilesOnlyCallDownward(t *testing.T) {
	if found := upwardCalls(layerFiles(), code); found != nil {
		t.Errorf("defined in a later file, or nowhere:\n%s", strings.Join(found, "\n"))
	}
	reversed := layerFiles()
	slices.Reverse(reversed)
	if upwardCalls(reversed, code) == nil {
		t.Error("the check accepts the files in reverse order")
	}
}

func TestEveryFileIsInstalled(t *testing.T) {
	paths, err := fs.Glob(files, "*/*.sql")
	if err != nil {
		t.Fatal(err)
	}
	script := Script(1)
	for _, file := range paths {
		if firstLine, _, _ := strings.Cut(read(file), "\n"); !strings.Contains(script, firstLine) {
			t.Errorf("%s is in no layer, and is no step", file)
		}
	}
}

func TestNothingIsDefinedTwice(t *testing.T) {
	owners := map[string]string{}
	for _, file := range layerFiles() {
		for _, match := range definition.FindAllStringSubmatch(code(file), -1) {
			if owner, taken := owners[match[1]]; taken && path.Dir(file) != "jq" {
				t.Errorf("%s is defined in %s and in %s", match[1], owner, file)
			}
			owners[match[1]] = file
		}
	}
}

func TestOnlyOneFileMovesAGeneration(t *testing.T) {
	assignment := regexp.MustCompile(`(?s)UPDATE cindex_internal\.generations\b(?: AS \w+)?\s+SET(.*?)\b(?:WHERE|FROM)\b`)
	moved := regexp.MustCompile(`(?:^|,)\s*(?:state|phase|reason) =`)
	var movers []string
	for _, file := range layerFiles() {
		for _, match := range assignment.FindAllStringSubmatch(code(file), -1) {
			if moved.MatchString(match[1]) {
				movers = append(movers, file)
			}
		}
	}
	if want := []string{"tables/22_states.sql"}; !slices.Equal(slices.Compact(movers), want) {
		t.Errorf("states are set in %q, want only %q", movers, want)
	}
}

func TestEveryReasonHasWords(t *testing.T) {
	words := code("tables/23_reasons.sql")
	given := regexp.MustCompile(`reason\('(\w+)'`).FindAllStringSubmatch(comment.ReplaceAllString(Script(0), ""), -1)
	if len(given) < 20 {
		t.Fatalf("found only %d reasons", len(given))
	}
	for _, match := range given {
		if !strings.Contains(words, fmt.Sprintf("WHEN '%s' THEN", match[1])) {
			t.Errorf("describe has no words for %s", match[1])
		}
	}
}

func TestTheContractHasTheStatesAndCodesOfTheSQL(t *testing.T) {
	var states []string
	for _, state := range catalog.States {
		states = append(states, "'"+string(state)+"'")
	}
	if list := strings.Join(states, ", "); !strings.Contains(code("tables/11_indexes.sql"), "CHECK (state IN (\n    "+list+"))") {
		t.Errorf("the CHECK on a generation's state does not list %s", list)
	}
	raised := []string{catalog.Refused, catalog.Unanswerable, catalog.OutOfOrder, catalog.WrongVersion, catalog.NotCurrent, catalog.TooCostly}
	for _, match := range regexp.MustCompile(`ERRCODE = '(CX\d+)'`).FindAllStringSubmatch(Script(0), -1) {
		if !slices.Contains(raised, match[1]) {
			t.Errorf("package catalog does not name %s", match[1])
		}
	}
}

func TestScriptsAreSafeUnderTern(t *testing.T) {
	for installed := 0; installed <= catalog.Version; installed++ {
		script := Script(installed)
		for _, hazard := range []string{"{{", "----", "{digest}"} {
			if strings.Contains(script, hazard) {
				t.Errorf("from version %d: the script holds %s", installed, hazard)
			}
		}
	}
}
