package plan

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

const maxNameBytes = 63

var systemColumns = []string{"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"}

// sqlName returns the name under which PostgreSQL holds a column.
func sqlName(name string) string {
	if slices.Contains(systemColumns, name) {
		return name + "_"
	}
	if len(name) <= maxNameBytes {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("_%x", sum[:4])
	return strings.ToValidUTF8(name[:maxNameBytes-len(suffix)], "") + suffix
}

// clashes reports the columns that would be held under one name.
func clashes(filter *grammar.Filter, columns []catalog.Column) grammar.Diagnostics {
	var problems grammar.Diagnostics
	owners := map[string]string{}
	for _, column := range columns {
		held := column.Held()
		if other, taken := owners[held]; taken {
			problems = append(problems, filter.ErrorAtColumn(column.Name,
				"the columns %q and %q would both be %q in PostgreSQL", other, column.Name, held).Suggest("Rename one of them."))
		}
		owners[held] = column.Name
	}
	return problems
}
