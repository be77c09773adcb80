package grammar

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"github.com/cindex-project/cindex/grammar/internal/diagnostic"
	"github.com/cindex-project/cindex/grammar/internal/tomlmap"
)

// absent is the offset of something that a file does not hold.
const absent = -1

// document is the text of a filter file and the places of its keys.
type document struct {
	path   string
	text   string
	places tomlmap.Map
}

// decodeDocument drops a byte-order mark and carriage returns first, so that
// the editor that saved a file has no effect on its expressions.
func decodeDocument(path string, data []byte) (*document, map[string]any, Diagnostics) {
	d := &document{path: path}
	if len(data) > maxFileBytes {
		return d.refuse(absent, fmt.Sprintf("the file is larger than %d bytes", maxFileBytes), "Split it into several filters.")
	}
	d.text = strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	if !utf8.ValidString(d.text) {
		return d.refuse(absent, "the file is not UTF-8 text", "Save it with the encoding UTF-8.")
	}
	if strings.HasPrefix(d.text, "\ufeff") {
		return d.refuse(0, "the file has a second byte-order mark", "Remove it.")
	}
	places, stoppedAt, ok := tomlmap.Scan(d.text)
	d.places = places
	if !ok {
		return d.refuse(stoppedAt, fmt.Sprintf("the TOML nests more than %d levels deep, or has a key of more than %d bytes",
			tomlmap.MaxDepth, tomlmap.MaxPathBytes), "A filter is a few `key = value` lines and a [select] table.")
	}
	var values map[string]any
	if _, err := toml.Decode(d.text, &values); err != nil {
		invalid := toml.ParseError{Message: err.Error()}
		errors.As(err, &invalid)
		return d.refuse(invalid.Position.Start, "invalid TOML: "+invalid.Message, cmp.Or(TOMLHint(d.text, invalid.Position.Start),
			"Write each key once, as `key = 'value'`, with expressions in single quotes."))
	}
	return d, values, nil
}

// TOMLHint names what an editor or a paste left in TOML text that stops parsing at
// offset, or returns "" if it sees no such thing. It quotes none of the text.
func TOMLHint(text string, offset int) string {
	if strings.Contains(text, "\r") && !strings.Contains(text, "\n") {
		return "The lines end in CR alone: save the file with LF or CRLF."
	}
	switch found, _ := utf8.DecodeRuneInString(text[min(max(offset, 0), len(text)):]); found {
	case '\u00a0':
		return "Replace this no-break space with a plain one."
	case '“', '”', '‘', '’':
		return "Replace this curly quote with a straight one."
	case '`':
		return "Remove the backquotes: TOML has no code fences, and text goes in 'quotes'."
	}
	return ""
}

func (d *document) refuse(offset int, message, suggestion string) (*document, map[string]any, Diagnostics) {
	return d, nil, Diagnostics{d.errorAt(offset, message).Suggest(suggestion)}
}

func (d *document) place(path ...string) tomlmap.Place {
	if place, ok := d.places.Find(path...); ok {
		return place
	}
	return tomlmap.Place{Key: absent, Value: absent}
}

// nearest is the place of path, or of the longest start of it that has one.
func (d *document) nearest(path []string) tomlmap.Place {
	for len(path) > 1 && d.place(path...).Key == absent {
		path = path[:len(path)-1]
	}
	return d.place(path...)
}

func (d *document) errorAt(offset int, message string) Diagnostic {
	whole := diagnostic.New(d.path, message, "")
	if offset == absent {
		return whole
	}
	return diagnostic.At(whole, d.text, offset)
}
