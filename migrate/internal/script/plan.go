// Package script writes the text of one migration, and reads back the plan that it embeds.
package script

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/cindex-project/cindex/sqlgen"
)

// planVersion is the version of the embedded plan's format.
const planVersion = 1

// Plan is what one migration changes.
type Plan struct {
	Version int `json:"version"`
	// Catalog is the catalog version that it leaves behind.
	Catalog int `json:"catalog"`
	// Routines is the digest of the fixed routines that it leaves behind.
	Routines string   `json:"routines"`
	Install  []Step   `json:"install"`
	Remove   []string `json:"remove"`
}

// Step installs one index.
type Step struct {
	Index sqlgen.Entry `json:"index"`
	// SQL is the digest of the index's statements.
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
	return strings.NewReplacer("{{", `\u007b\u007b`, "--", `-\u002d`, "$", `\u0024`).Replace(out.String()), nil
}

func decodePlan(text string) (Plan, error) {
	var plan Plan
	if err := json.Unmarshal([]byte(text), &plan); err != nil {
		return Plan{}, fmt.Errorf("its plan is unreadable: %w", err)
	}
	if plan.Version > planVersion || plan.Catalog > len(sqlgen.CatalogScripts()) {
		return Plan{}, fmt.Errorf("a newer cindex wrote it (plan version %d, catalog version %d): upgrade cindex", plan.Version, plan.Catalog)
	}
	return plan, nil
}
