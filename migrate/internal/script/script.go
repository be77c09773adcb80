package script

import (
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/cindex-project/cindex/sqlgen"
)

//go:embed guard.sql
var guardText string

// MoveVersionTable takes tern's version table out of schema public, when the search path is SearchPath. Every migration runs it.
//
//go:embed version_table.sql
var MoveVersionTable string

// SearchPath finds the version table before and after its move.
const SearchPath = "cindex_migrations,public"

var guard = template.Must(template.New("guard").Parse(strings.ReplaceAll(guardText, "\r\n", "\n")))

// Migration is one file of a folder.
type Migration struct {
	Number int
	// Hash covers the file's text, leaving out the hash itself, carriage returns and space at the ends.
	Hash string
	// Previous is the hash of the migration before, or "" for the first.
	Previous string
	Plan     Plan
}

// Write returns a migration's text, and sets its hash. Summary heads the file, and parts are its statements.
func Write(m *Migration, summary []string, parts []string) (string, error) {
	m.Plan.Version = planVersion
	m.Hash = ""
	unsigned, err := render(m, summary, parts)
	if err != nil {
		return "", err
	}
	m.Hash = Digest(strings.TrimSpace(unsigned))
	// The parts are fixed text, or were checked when they were compiled.
	frame, err := render(m, summary, nil)
	if err != nil {
		return "", err
	}
	if err := sqlgen.Check(frame); err != nil {
		return "", fmt.Errorf("a defect in cindex wrote %w", err)
	}
	return render(m, summary, parts)
}

func render(m *Migration, summary []string, parts []string) (string, error) {
	plan, err := m.Plan.encode()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "-- cindex migration %d, written by `cindex compile`. Do not edit it.\n--\n", m.Number)
	out.WriteString(sqlgen.Comment(strings.Join(summary, "\n")) + "\n\n")
	out.WriteString(strings.ReplaceAll(MoveVersionTable, "\r\n", "\n") + "\n")
	if err := guard.Execute(&out, m); err != nil {
		return "", err
	}
	for _, part := range parts {
		out.WriteString("\n" + part)
	}
	out.WriteString("\n-- Records the plan in the catalog, and makes the partitions and the views of schema cindex.\n")
	fmt.Fprintf(&out, "CALL cindex_internal.install(%d, '%s', %s\n%s%s);\nRESET ROLE;\n", m.Number, m.Hash, planTag, plan, planTag)
	return out.String(), nil
}

var (
	previousLine = regexp.MustCompile(`(?m)^  previous_hash CONSTANT text := '([0-9a-f]*)';$`)
	installCall  = regexp.MustCompile(`(?ms)^CALL cindex_internal\.install\(([0-9]{1,9}), '([0-9a-f]{64})', \$plan\$([^$]*)\$plan\$\);`)
)

// Read parses the text of a migration, and fails if it is not as it was written.
func Read(text string) (Migration, error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r", ""))
	previous, call := previousLine.FindStringSubmatch(text), installCall.FindStringSubmatch(text[strings.LastIndex(text, "\nCALL ")+1:])
	if previous == nil || call == nil {
		return Migration{}, errors.New("cindex did not write it; keep other migrations in a folder of their own")
	}
	m := Migration{Hash: call[2], Previous: previous[1]}
	m.Number, _ = strconv.Atoi(call[1]) // The pattern allows only a short run of digits.
	if strings.HasPrefix(text, "\ufeff") {
		return Migration{}, errors.New("it was saved with a byte-order mark, which PostgreSQL refuses; save it as plain UTF-8")
	}
	if Digest(strings.ReplaceAll(text, m.Hash, "")) != m.Hash {
		return Migration{}, errors.New("it was edited after it was generated; restore it, and change the filter instead")
	}
	var err error
	m.Plan, err = decodePlan(call[3])
	return m, err
}
