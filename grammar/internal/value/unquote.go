package value

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// string reads from after an opening quote. A string with no escape shares the
// memory of the text.
func (d *decoder) string() (Value, error) {
	var decoded []byte
	for {
		run := d.plainRun()
		switch {
		case d.take(`"`):
			if decoded == nil {
				return run, nil
			}
			return string(append(decoded, run...)), nil
		case d.take(`\`):
			r, ok := d.escape()
			if !ok {
				return nil, d.fail("invalid escape sequence")
			}
			decoded = utf8.AppendRune(append(decoded, run...), r)
		case d.offset == len(d.text):
			return nil, d.fail("unterminated string")
		default:
			return nil, d.fail("invalid string control character")
		}
	}
}

func (d *decoder) plainRun() string {
	rest := d.text[d.offset:]
	length := 0
	for length < len(rest) && rest[length] >= ' ' && rest[length] != '"' && rest[length] != '\\' {
		length++
	}
	d.offset += length
	return rest[:length]
}

// escape reads from after a backslash. Half a surrogate pair is invalid.
func (d *decoder) escape() (rune, bool) {
	if at := strings.IndexByte(`"\/bfnrt`, d.peek()); at >= 0 {
		d.offset++
		return rune("\"\\/\b\f\n\r\t"[at]), true
	}
	first, ok := d.codeUnit("u")
	if !ok || !utf16.IsSurrogate(first) {
		return first, ok
	}
	second, _ := d.codeUnit(`\u`)
	pair := utf16.DecodeRune(first, second)
	return pair, pair != unicode.ReplacementChar
}

func (d *decoder) codeUnit(prefix string) (rune, bool) {
	const digits = 4
	if !d.take(prefix) || d.offset+digits > len(d.text) {
		return 0, false
	}
	d.offset += digits
	unit, err := strconv.ParseUint(d.text[d.offset-digits:d.offset], 16, 16)
	return rune(unit), err == nil
}
