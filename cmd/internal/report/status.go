package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/cindex-project/cindex/runtime"
)

// Status prints a table of the indexes, and then their messages.
func Status(w io.Writer, status runtime.Status) error {
	rows := [][]string{{"NAME", "STATE", "OFFSET", "LAG", "DOCUMENTS", "REJECTED", "FALLBACK"}}
	var messages strings.Builder
	for _, index := range status.Indexes {
		rows = append(rows, []string{index.Name, index.State, number(index.Offset), number(index.Lag),
			number(&index.Documents), number(&index.Rejected), number(&index.FallbackRecords)})
		if index.Message != "" {
			fmt.Fprintf(&messages, "\n%s: %s\n", index.Name, printable(index.Message))
		}
	}
	_, err := io.WriteString(w, table("", rows)+messages.String())
	return err
}

func number(n *int64) string {
	if n == nil {
		return "-"
	}
	return strconv.FormatInt(*n, 10)
}
