// Package report prints results for people and for programs: tables, JSON and
// the progress bar.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// JSON prints a value as indented JSON.
func JSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// table returns the rows in aligned columns, each line after the indent.
func table(indent string, rows [][]string) string {
	var aligned, text strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(columns, printable(cell), "\t")
		}
		fmt.Fprintln(columns)
	}
	_ = columns.Flush() // A strings.Builder accepts every write.
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(&text, indent+strings.TrimRight(line, " \n"))
	}
	return text.String()
}

// printable quotes text that would break a line or steer the terminal. Names
// come from filters, and messages can quote the ledger.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}

// Table prints rows in aligned columns.
func Table(w io.Writer, rows [][]string) error {
	_, err := io.WriteString(w, table("", rows))
	return err
}

// List prints a title, and the lines below it with an indent.
func List(w io.Writer, title string, lines []string) error {
	text := printable(title) + "\n"
	for _, line := range lines {
		text += "  " + printable(line) + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}
