package tomlmap

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
)

// delimiter returns the one or three quotes that open the string at offset.
func delimiter(text string, offset int) string {
	quote := text[offset : offset+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[offset:], triple) {
		return triple
	}
	return quote
}

func stringEnd(text string, offset int) int {
	quotes := delimiter(text, offset)
	for at := offset + len(quotes); at < len(text); at++ {
		switch {
		case text[at] == '\\' && quotes[0] == '"':
			at++
		case text[at] == '\n' && len(quotes) == 1:
			return at
		case strings.HasPrefix(text[at:], quotes) && len(quotes) == 1:
			return at + 1
		case strings.HasPrefix(text[at:], quotes):
			// Quotes just before the closing three belong to the string.
			return len(text) - len(strings.TrimLeft(text[at:], quotes))
		}
	}
	return len(text)
}

// keyName removes the quotes and escapes of a key.
func keyName(token string) string {
	if token[0] != '"' && token[0] != '\'' {
		return token
	}
	var holder struct{ Name string }
	if _, err := toml.Decode("Name = "+token, &holder); err != nil {
		return token
	}
	return holder.Name
}

// Inside returns the offset in text of byte index of the decoded value of the
// valid string that opens at offset.
func Inside(text string, offset, index int) int {
	quotes := delimiter(text, offset)
	at := offset + len(quotes)
	if len(quotes) == 3 && strings.HasPrefix(text[at:], "\n") {
		at++
	}
	for at < len(text) {
		written, decoded := 1, 1
		if text[at] == '\\' && quotes[0] == '"' {
			written, decoded = escapeLengths(text[at:])
		}
		if decoded > index {
			break
		}
		at, index = at+written, index-decoded
	}
	return at
}

var hexDigits = map[byte]int{'x': 2, 'u': 4, 'U': 8}

// escapeLengths measures the valid escape that starts text, as written and as decoded.
func escapeLengths(text string) (written, decoded int) {
	if rest := strings.TrimLeft(text[1:], " \t\n"); len(rest) < len(text)-1 {
		return len(text) - len(rest), 0
	}
	digits, ok := hexDigits[text[1]]
	if !ok {
		return 2, 1
	}
	code, _ := strconv.ParseInt(text[2:2+digits], 16, 32)
	return 2 + digits, utf8.RuneLen(rune(code))
}
