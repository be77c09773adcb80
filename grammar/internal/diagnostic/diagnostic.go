// Package diagnostic holds problems with filters as data, and prints them with a caret.
package diagnostic

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Severity says whether a diagnostic stops a filter from loading.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Diagnostic is one problem at one place. Line and Column start at 1, Column
// counts characters, and both are 0 for a problem with a whole file.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Column   int      `json:"column"`
	// SourceLine is the line as it is in the file, unescaped.
	SourceLine string `json:"source_line"`
	Message    string `json:"message"`
	Suggestion string `json:"suggestion"`
}

// New returns an error about a whole file.
func New(file, message, suggestion string) Diagnostic {
	return Diagnostic{Severity: Error, File: file, Message: escape(message), Suggestion: escape(suggestion)}
}

// At returns d placed at a byte offset of text, the contents of its file.
func At(d Diagnostic, text string, offset int) Diagnostic {
	offset = min(max(offset, 0), len(text))
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	d.Line = 1 + strings.Count(text[:start], "\n")
	d.Column = 1 + utf8.RuneCountInString(text[start:offset])
	d.SourceLine, _, _ = strings.Cut(text[start:], "\n")
	return d
}

// Suggest returns d with advice on what to do.
func (d Diagnostic) Suggest(suggestion string) Diagnostic {
	d.Suggestion = escape(suggestion)
	return d
}

// AsWarning returns d as a warning.
func (d Diagnostic) AsWarning() Diagnostic {
	d.Severity = Warning
	return d
}

// String prints the place and the message, the source line with a caret under
// it, and the suggestion. It has no final line end.
func (d Diagnostic) String() string {
	text := escape(d.File)
	if d.Line > 0 {
		text += fmt.Sprintf(":%d:%d", d.Line, d.Column)
	}
	if d.Severity == Warning {
		text += ": warning"
	}
	text += ": " + escape(d.Message)
	if d.SourceLine != "" {
		before, after := d.excerpt()
		text += "\n  " + before + after + "\n  " + strings.Repeat(" ", cells(before)) + "^"
	}
	if d.Suggestion != "" {
		text += "\n  " + escape(d.Suggestion)
	}
	return text
}

// excerpt splits the source line at the caret, and shortens a long one.
func (d Diagnostic) excerpt() (before, after string) {
	const reach = 120
	line := []rune(strings.ReplaceAll(d.SourceLine, "\t", " "))
	caret := min(max(d.Column-1, 0), len(line))
	before = string(line[max(0, caret-reach):caret])
	after = string(line[caret:min(len(line), caret+reach)])
	if caret > reach {
		before = "…" + before
	}
	if caret+reach < len(line) {
		after += "…"
	}
	return escape(before), escape(after)
}

// cells is the width of text on a terminal.
func cells(text string) int {
	total := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			total += 2
		default:
			total++
		}
	}
	return total
}

// escape spells out whatever a terminal would act on, or would not show.
func escape(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			escaped.WriteRune(r)
		} else {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return escaped.String()
}

// List is several diagnostics, as an error.
type List []Diagnostic

// Error prints every diagnostic, with a blank line between them.
func (l List) Error() string {
	texts := make([]string, len(l))
	for i, d := range l {
		texts[i] = d.String()
	}
	return strings.Join(texts, "\n\n")
}

// Err returns the list if it holds an error, and nil if it holds only warnings.
func (l List) Err() error {
	if slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Severity != Warning }) {
		return l
	}
	return nil
}
