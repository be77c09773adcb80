// Package script writes the text of one migration, and reads back the plan that it embeds.
package script

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// planVersion is the version of the embedded plan's format.
const planVersion = 2

// Plan is what one migration changes.
type Plan struct {
	Version int `json:"version"`
	// Catalog is the catalog version that it leaves behind.
	Catalog int `json:"catalog"`
	// Routines is the digest of the base that it leaves behind.
	Routines string `json:"routines"`
	// Upgrade makes the objects of stored definitions again, for that base. It changes no index.
	Upgrade []Step   `json:"upgrade,omitempty"`
	Remove  []string `json:"remove,omitempty"`
	// Rename gives the new name of each index by its old one. All take effect at once, before Install.
	Rename  map[string]string `json:"rename,omitempty"`
	Install []Step            `json:"install,omitempty"`
}

// Step installs one index.
type Step struct {
	Index catalog.Entry `json:"index"`
	// EarlierRollups are those that the definition once declared. A database may keep them for their bases.
	EarlierRollups []catalog.Rollup `json:"earlier_rollups,omitempty"`
	// RenamedFrom is what the filter said, so that a later compile does not act on it.
	RenamedFrom string `json:"renamed_from,omitempty"`
	// SQL is the digest of the statements for Index.
	SQL string `json:"sql"`
}

// Digest returns the SHA-256 of text in hexadecimal.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// planTag quotes the plan. encode leaves no dollar sign in it.
const planTag = "$plan$"

// encode returns the plan as indented JSON. Two opening braces, a run of hyphens
// or a dollar sign can only be inside one of its strings, where an escape hides it
// from tern and from the quoting.
func (p Plan) encode() (string, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(p); err != nil {
		return "", err
	}
	return strings.NewReplacer("{{", `\u007b\u007b`, "--", `-\u002d`, "$", `\u0024`).Replace(flatten(out.String())), nil
}

// innermost matches an indented array or object that holds no other. A string has no line break, so only a line's end opens one.
var innermost = regexp.MustCompile(`[\[{]\n(?:.*[^\[{\n]\n)+? *[\]}]`)

var lineBreak = regexp.MustCompile(`\n *`)

// flatten puts each of those on one line.
func flatten(indented string) string {
	return innermost.ReplaceAllStringFunc(indented, func(value string) string { return lineBreak.ReplaceAllString(value, " ") })
}

func decodePlan(text string) (Plan, error) {
	var plan Plan
	// A newer plan may not fit these types, and its versions are read all the same.
	err := json.Unmarshal([]byte(text), &plan)
	if plan.Version > planVersion || plan.Catalog > catalog.Version {
		return Plan{}, fmt.Errorf("a newer cindex wrote it (plan version %d, catalog version %d): upgrade cindex", plan.Version, plan.Catalog)
	} else if err != nil {
		return Plan{}, fmt.Errorf("its plan is unreadable: %w", err)
	}
	return plan, nil
}
