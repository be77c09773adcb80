package syntax

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind int

const (
	tokenEnd    tokenKind = iota
	tokenSymbol           // punctuation, and the quote that opens a string
	tokenWord
	tokenField // a dot and a word
	tokenNumber
)

type token struct {
	Pos
	kind tokenKind
	text string
}

func (t token) end() int { return int(t.Pos) + len(t.text) }

func (t token) isVariable() bool { return len(t.text) > 1 && t.text[0] == '$' }

func (t token) String() string {
	if t.kind == tokenEnd {
		return "the end of the expression"
	}
	return "`" + t.text + "`"
}

// longSymbols has each symbol before those that are a prefix of it.
var longSymbols = []string{"//=", "//", "==", "!=", "<=", ">=", "|=", "+=", "-=", "*=", "/=", "%=", "..", "&&", "||"}

var numberPattern = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?`)

// scan returns the first token at or after offset.
func scan(text string, offset int) token {
	rest := skipBlank(text[offset:])
	kind, length := classify(rest)
	return token{Pos: Pos(len(text) - len(rest)), kind: kind, text: rest[:length]}
}

func classify(rest string) (tokenKind, int) {
	switch {
	case rest == "":
		return tokenEnd, 0
	case wordLength(rest) > 0:
		return tokenWord, wordLength(rest)
	case rest[0] == '.' && wordLength(rest[1:]) > 0:
		return tokenField, 1 + wordLength(rest[1:])
	case rest[0] == '$' || rest[0] == '@':
		return tokenSymbol, 1 + wordLength(rest[1:])
	case isDigit(rest[0]):
		return tokenNumber, len(numberPattern.FindString(rest))
	}
	for _, symbol := range longSymbols {
		if strings.HasPrefix(rest, symbol) {
			return tokenSymbol, len(symbol)
		}
	}
	_, size := utf8.DecodeRuneInString(rest)
	return tokenSymbol, size
}

// skipBlank drops white space and comments. As in jq, an odd number of
// backslashes at the end of a comment continues it on the next line.
func skipBlank(text string) string {
	for {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
		if !strings.HasPrefix(text, "#") {
			return text
		}
		for continued := true; continued; {
			var line string
			line, text, _ = strings.Cut(text, "\n")
			line = strings.TrimSuffix(line, "\r")
			continued = (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1
		}
	}
}

func wordLength(text string) int {
	for i := range len(text) {
		c := text[i]
		isLetter := c == '_' || ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
		if !isLetter && (i == 0 || !isDigit(c)) {
			return i
		}
	}
	return len(text)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// refusals explains the tokens of jq, and of other languages, that filters lack.
var refusals = []struct {
	tokens              []string
	message, suggestion string
}{
	{[]string{"="}, "a filter may not use the assignment %s", "To compare, write `==`."},
	{[]string{"|=", "+=", "-=", "*=", "/=", "%=", "//="}, "a filter may not use the assignment %s", "Build a new value instead, as in `. + {a: 1}`."},
	{[]string{"reduce", "foreach"}, "a filter may not use %s", "Use `map`, `add`, `any` or `all` instead."},
	{[]string{"label", "break"}, "a filter may not use %s", "To stop early, use `first` or `limit`."},
	{[]string{"def", "module", "import", "include"}, "a filter may not use %s", "Write the whole expression in place."},
	{[]string{"&&"}, "%s is not an operator", "Write `and`."},
	{[]string{"||"}, "%s is not an operator", "Write `or`."},
	{[]string{"!"}, "%s is not an operator", "To negate, write `(… | not)`."},
	{[]string{"'", "“", "”", "‘", "’"}, "%s does not start a string", `Put strings in straight double quotes: "text".`},
}

// refusal explains a token that no valid expression holds in its place.
func refusal(t token) (Problem, bool) {
	if strings.HasPrefix(t.text, "@") {
		return Problem{t.Pos, "a filter may not use the format string " + t.String(), "Use `tostring`, `tojson` or \"\\(…)\"."}, true
	}
	for _, r := range refusals {
		for _, text := range r.tokens {
			if text == t.text {
				return Problem{t.Pos, fmt.Sprintf(r.message, t), r.suggestion}, true
			}
		}
	}
	return Problem{}, false
}
