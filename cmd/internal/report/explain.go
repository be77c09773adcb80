package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/cindex-project/cindex/compiler"
)

// Explanations prints each filter's calls, indexes, rollups and columns, and its SQL if it has any.
func Explanations(w io.Writer, filters []compiler.Explanation) error {
	sections := make([]string, len(filters))
	for i, filter := range filters {
		sections[i] = explanation(filter)
	}
	_, err := io.WriteString(w, strings.Join(sections, "\n"))
	return err
}

func explanation(filter compiler.Explanation) string {
	var text strings.Builder
	fmt.Fprintln(&text, filter.Name)
	for _, call := range filter.Calls {
		fmt.Fprintln(&text, "  reads", printable(call))
	}
	for _, columns := range filter.Indexes {
		fmt.Fprintln(&text, "  index on", printable(strings.Join(columns, ", ")))
	}
	for _, rollup := range filter.Rollups {
		fmt.Fprintln(&text, "  rollup", printable(rollup))
	}
	rows := [][]string{{"COLUMN", "TYPE", "ENGINE", "REASON"}}
	for _, column := range filter.Columns {
		rows = append(rows, []string{column.Name, column.Type, column.Engine, column.Reason})
	}
	text.WriteString(table("  ", rows))
	if filter.SQL != "" {
		fmt.Fprintf(&text, "\n%s\n", strings.TrimRight(filter.SQL, "\n"))
	}
	return text.String()
}
