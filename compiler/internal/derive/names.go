package derive

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

const maxNameBytes = 63

var (
	wordStart   = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	acronymEnd  = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)
	punctuation = regexp.MustCompile(`[^a-z0-9]+`)
)

func snake(name string) string {
	name = wordStart.ReplaceAllString(acronymEnd.ReplaceAllString(name, "${1}_$2"), "${1}_$2")
	return strings.Trim(punctuation.ReplaceAllString(strings.ToLower(name), "_"), "_")
}

// identifier makes a name start with a letter and fit PostgreSQL.
func identifier(name string) string {
	if name == "" || name[0] < 'a' {
		name = "x" + name
	}
	if len(name) > maxNameBytes {
		return hashed(name, name)
	}
	return name
}

func hashed(name, of string) string {
	sum := sha256.Sum256([]byte(of))
	return suffixed(name, fmt.Sprintf("_%x", sum[:3]))
}

func suffixed(name, suffix string) string {
	return strings.TrimRight(name[:min(len(name), maxNameBytes-len(suffix))], "_") + suffix
}

// unique numbers a name that is taken, and takes the result.
func unique(name string, taken map[string]bool) string {
	free := name
	for n := 2; taken[free]; n++ {
		free = suffixed(name, fmt.Sprintf("_%d", n))
	}
	taken[free] = true
	return free
}

// filterNames gives a hash to all that share a name, so that no name passes from one to another as a package grows.
func filterNames(subjects []subject) (names []string) {
	uses, taken := map[string]int{}, map[string]bool{}
	for _, s := range subjects {
		uses[s.name]++
	}
	for _, s := range subjects {
		name := identifier(s.name)
		if uses[s.name] > 1 {
			name = hashed(name, s.fqn)
		}
		names = append(names, unique(name, taken))
	}
	return names
}
