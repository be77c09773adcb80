package syntax

import (
	"strconv"
	"strings"
	"unicode/utf16"
)

var shortEscapes = map[byte]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// string parses from the opening quote, which is the current token.
func (p *parser) string() Node {
	template := &Template{Pos: p.token.Pos}
	text, offset := p.stringText(template.Pos, p.token.end())
	for p.problem == nil && p.text[offset] != '"' {
		p.seek(offset + len(`\(`))
		template.Texts = append(template.Texts, text)
		template.Values = append(template.Values, p.expression())
		if p.token.text != ")" {
			p.unexpected("`)`")
		}
		text, offset = p.stringText(template.Pos, p.token.end())
	}
	p.seek(offset + 1)
	if len(template.Values) == 0 {
		return &Literal{Pos: template.Pos, Kind: String, Value: text}
	}
	template.Texts = append(template.Texts, text)
	return template
}

// stringText decodes up to the closing quote or the next interpolation, and
// returns the offset of that.
func (p *parser) stringText(opening Pos, offset int) (string, int) {
	var text strings.Builder
	for p.problem == nil {
		switch rest := p.text[offset:]; {
		case rest == "" || rest == `\`:
			p.fail(Problem{opening, "the string is not closed", "End it with `\"`."})
		case rest[0] == '"' || strings.HasPrefix(rest, `\(`):
			return text.String(), offset
		case rest[0] == '\\':
			offset += p.escape(&text, offset)
		default:
			text.WriteByte(rest[0])
			offset++
		}
	}
	return "", offset
}

// escape decodes the escape at offset and returns its length.
func (p *parser) escape(text *strings.Builder, offset int) int {
	const unicodeLength = len(`\u0000`)
	rest := p.text[offset:]
	if decoded, ok := shortEscapes[rest[1]]; ok {
		text.WriteByte(decoded)
		return 2
	}
	code, err := strconv.ParseUint(rest[2:min(len(rest), unicodeLength)], 16, 16)
	switch {
	case rest[1] != 'u' || len(rest) < unicodeLength || err != nil:
		p.fail(Problem{Pos(offset), "the string has an unknown escape", `Write a backslash as \\, and a code point as \u and four hexadecimal digits.`})
	case utf16.IsSurrogate(rune(code)):
		p.fail(Problem{Pos(offset), "a string may not hold a surrogate escape", "Write the character itself."})
	}
	text.WriteRune(rune(code))
	return unicodeLength
}
