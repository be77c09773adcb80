package report

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cindex-project/cindex/runtime"
)

// Status prints a table of the indexes, what else there is to say about each, and how far PQS may be pruned.
func Status(w io.Writer, status runtime.Status) error {
	rows := [][]string{{"NAME", "STATE", "OFFSET", "LAG", "BEHIND", "DOCUMENTS", "REJECTED", "FALLBACK"}}
	var text strings.Builder
	for _, index := range status.Indexes {
		rows = append(rows, []string{index.Name, string(index.State), Number(index.Offset), Number(index.Lag), duration(index.LagSeconds),
			Number(&index.Documents), Number(&index.Rejected), Number(&index.FallbackRecords)})
		for i, remark := range remarks(index) {
			if i == 0 {
				text.WriteString("\n")
			}
			fmt.Fprintf(&text, "%s: %s\n", index.Name, remark)
		}
	}
	if len(status.Webhooks) > 0 {
		text.WriteString("\n" + Webhooks(status.Webhooks))
	}
	if status.PrunableOffset == nil {
		text.WriteString("\nNo offset of PQS is known to be safe to prune.\n")
	} else {
		fmt.Fprintf(&text, "\nPQS may be pruned up to offset %d.\n", *status.PrunableOffset)
	}
	_, err := io.WriteString(w, table("", rows)+text.String())
	return err
}

func remarks(index runtime.IndexStatus) (lines []string) {
	if index.Message != "" {
		lines = append(lines, printable(index.Message))
	}
	if index.Advice != "" {
		lines = append(lines, index.Advice)
	}
	if index.Warning != "" {
		lines = append(lines, "warning: "+printable(index.Warning))
	}
	for _, missing := range index.Missing {
		after := ""
		if missing.After != nil {
			after = fmt.Sprintf("after offset %d, ", *missing.After)
		}
		lines = append(lines, fmt.Sprintf("may lack records %sup to offset %d: PQS no longer had that history", after, missing.Through))
	}
	if index.HistoryFrom != nil {
		lines = append(lines, fmt.Sprintf("covers history from offset %d", *index.HistoryFrom))
	}
	for _, name := range slices.Sorted(maps.Keys(index.RollupHistoryFrom)) {
		if from := index.RollupHistoryFrom[name]; from != nil {
			lines = append(lines, fmt.Sprintf("rollup %s covers history from offset %d", name, *from))
		}
	}
	if index.Resets > 0 || index.SetAside > 0 {
		lines = append(lines, fmt.Sprintf("resets of PQS: %d; rows set aside: %d", index.Resets, index.SetAside))
	}
	if next := index.Next; next != nil {
		lines = append(lines, fmt.Sprintf("new version: %s, %.0f%% read, offset %s, documents: %d",
			next.State, math.Floor(100*next.Progress), Number(next.Offset), next.Documents))
		if next.Message != "" {
			lines = append(lines, "new version: "+printable(next.Message))
		}
		if next.Advice != "" {
			lines = append(lines, "new version: "+next.Advice)
		}
	}
	return lines
}

// Number spells one that may be absent.
func Number(n *int64) string {
	if n == nil {
		return "-"
	}
	return strconv.FormatInt(*n, 10)
}

func duration(seconds *float64) string {
	if seconds == nil {
		return "-"
	}
	return (time.Duration(math.Round(*seconds)) * time.Second).String()
}
