// Package sqltext reads the query of a view as far as that takes no parser: its tokens, its parameters,
// and the mistakes that show in those. PostgreSQL decides what the query means.
package sqltext

import (
	"regexp"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

type kind int

const (
	space kind = iota
	comment
	word
	quotedName
	plainString
	// An otherString has escapes or dollar quotes.
	otherString
	parameter
	symbol
)

type token struct {
	kind kind
	at   syntax.Pos
	text string
}

const marker = `\{\{([A-Z][A-Z0-9_]*)\}\}`

// patterns are tried in order. The last matches any character.
var patterns = []struct {
	kind kind
	*regexp.Regexp
}{
	{space, regexp.MustCompile(`^[ \t\r\n\f]+`)},
	{comment, regexp.MustCompile(`^--[^\r\n]*`)},
	{otherString, regexp.MustCompile(`(?s)^[eE]'(?:[^'\\]|''|\\.)*'`)},
	{plainString, regexp.MustCompile(`^'(?:[^']|'')*'`)},
	{quotedName, regexp.MustCompile(`^"(?:[^"]|"")*"`)},
	{word, regexp.MustCompile(`^[\w[:^ascii:]][\w$[:^ascii:]]*`)},
	{parameter, regexp.MustCompile(`^` + marker)},
	{symbol, regexp.MustCompile(`^(?:::|[<>=!~@#%^&|?]+|(?s:.))`)},
}

var (
	dollarQuote  = regexp.MustCompile(`^\$(?:[A-Za-z_[:^ascii:]][\w[:^ascii:]]*)?\$`)
	commentMarks = regexp.MustCompile(`/\*|\*/`)
)

// next returns the token that text begins with. It has no text if it is never closed.
func next(text string) token {
	if tag := dollarQuote.FindString(text); tag != "" {
		if body, _, closed := strings.Cut(text[len(tag):], tag); closed {
			return token{kind: otherString, text: tag + body + tag}
		}
		return token{}
	}
	if strings.HasPrefix(text, "/*") {
		return token{kind: comment, text: blockComment(text)}
	}
	for _, pattern := range patterns {
		if found := pattern.FindString(text); found != "" && found != "'" && found != `"` {
			return token{kind: pattern.kind, text: found}
		}
	}
	return token{}
}

func blockComment(text string) string {
	for end, depth := 0, 0; ; {
		mark := commentMarks.FindStringIndex(text[end:])
		if mark == nil {
			return ""
		}
		if end, depth = end+mark[1], depth+1; text[end-1] == '/' {
			depth -= 2
		}
		if depth == 0 {
			return text[:end]
		}
	}
}

// split returns tokens that make up all of text.
func split(text string) (tokens []token, problem *syntax.Problem) {
	for at := 0; at < len(text); {
		t := next(text[at:])
		if t.at = syntax.Pos(at); t.text == "" {
			return nil, &syntax.Problem{Pos: t.at, Message: "this quote or comment is never closed", Suggestion: "Close it."}
		}
		tokens, at = append(tokens, t), at+len(t.text)
	}
	return tokens, nil
}

// name is what PostgreSQL makes of a word or a quoted name. For any other token it is empty.
func (t token) name() string {
	switch t.kind {
	case word:
		return strings.Map(func(r rune) rune {
			if 'A' <= r && r <= 'Z' {
				return r - 'A' + 'a'
			}
			return r
		}, t.text)
	case quotedName:
		return strings.ReplaceAll(t.text[1:len(t.text)-1], `""`, `"`)
	}
	return ""
}

// spelling is the same for two tokens that mean the same.
func (t token) spelling() string {
	if t.kind == word {
		return t.name()
	}
	return t.text
}
