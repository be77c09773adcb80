package query

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// Format is a form of export, named by its media type.
type Format string

// The formats.
const (
	CSV    Format = "text/csv"
	NDJSON Format = "application/x-ndjson"
)

// brokenMark opens a quote that never closes, which is an error in both formats.
const brokenMark = "\"EXPORT FAILED: the rows above are incomplete\n"

func (f Format) header(outputs []output) (line []byte) {
	if f != CSV {
		return nil
	}
	for i, o := range outputs {
		line = appendField(appendComma(line, i), o.name)
	}
	return append(line, "\r\n"...)
}

func (f Format) appendRow(line []byte, r *scanner) []byte {
	if f != CSV {
		return append(r.appendDocument(line), '\n')
	}
	for i, c := range r.outputs {
		line = c.appendCSV(appendComma(line, i))
	}
	if len(line) == 0 {
		line = append(line, `""`...) // Readers pass over an empty line.
	}
	return append(line, "\r\n"...)
}

// appendCSV gives null as nothing, a string as its text, and a list or an object as its JSON.
func (c *cell) appendCSV(line []byte) []byte {
	switch {
	case c.null():
		return line
	case c.kind == catalog.Text:
		return appendField(line, c.text.String)
	case c.kind == catalog.Numeric || c.kind == catalog.Boolean:
		return append(line, c.text.String...)
	case c.whole.Valid:
		return strconv.AppendInt(line, c.whole.Int64, 10)
	}
	start := len(line)
	spelt := string(c.appendJSON(line)[start:])
	if inner, isString := strings.CutPrefix(spelt, `"`); isString && !strings.Contains(inner, `\`) {
		spelt = inner[:len(inner)-1]
	} else if isString {
		_ = json.Unmarshal([]byte(spelt), &spelt) // It is one string.
	}
	return appendField(line, spelt)
}

// appendField writes text as RFC 4180 does. Unlike encoding/csv, it tells an empty string from null. What a
// spreadsheet would run as a formula gets an apostrophe before it, unless it is only a negative number.
func appendField(line []byte, text string) []byte {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, unicode.IsSpace))
	if strings.ContainsRune("=+-@＝＋－＠", first) && !plainDecimal.MatchString(text) || strings.IndexAny(text[:min(len(text), 1)], "\t\r") == 0 {
		text = "'" + text
	}
	if text != "" && !strings.ContainsAny(text, "\",;\t\r\n") {
		return append(line, text...)
	}
	return append(append(append(line, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}
