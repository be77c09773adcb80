// Package pattern reads the regular expressions of `test`, and spells them for PostgreSQL
// with nothing left to a locale, so that both engines match the same strings.
package pattern

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Past these limits PostgreSQL could refuse a pattern, or be slow to compile it.
const (
	maxRepeat       = 255
	maxInstructions = 600
	maxSpelling     = 8000
)

var errTooLarge = errors.New("it is too large")

// ForPostgres returns a pattern of Go's as one of PostgreSQL's, or says why it is not allowed.
func ForPostgres(text string) (string, error) {
	tree, err := syntax.Parse(text, syntax.Perl)
	if invalid, ok := errors.AsType[*syntax.Error](err); ok {
		return "", fmt.Errorf("%s: `%s`", invalid.Code, invalid.Expr)
	}
	var s speller
	if s.node(tree); s.err != nil {
		return "", s.err
	}
	if program, err := syntax.Compile(tree.Simplify()); err != nil || len(program.Inst) > maxInstructions || s.Len() > maxSpelling {
		return "", errTooLarge
	}
	return s.String(), nil
}

type speller struct {
	strings.Builder
	err error
}

var (
	fixed = map[syntax.Op]string{
		syntax.OpEmptyMatch: "(?:)", syntax.OpAnyChar: ".", syntax.OpAnyCharNotNL: `[^\n]`, syntax.OpBeginText: "^", syntax.OpEndText: "$",
	}
	quantifiers = map[syntax.Op]string{syntax.OpStar: "*", syntax.OpPlus: "+", syntax.OpQuest: "?"}
)

func (s *speller) node(node *syntax.Regexp) {
	switch node.Op {
	case syntax.OpLiteral:
		for _, r := range node.Rune {
			s.literal(r, node.Flags&syntax.FoldCase != 0)
		}
	case syntax.OpCharClass:
		s.class(node.Rune)
	case syntax.OpConcat, syntax.OpCapture:
		for _, part := range node.Sub {
			s.node(part)
		}
	case syntax.OpAlternate, syntax.OpStar, syntax.OpPlus, syntax.OpQuest:
		s.group(node.Sub, quantifiers[node.Op])
	case syntax.OpRepeat:
		if max(node.Min, node.Max) > maxRepeat {
			s.err = fmt.Errorf("it repeats more than %d times", maxRepeat)
		}
		s.group(node.Sub, strings.Replace(fmt.Sprintf("{%d,%d}", node.Min, node.Max), "-1", "", 1))
	default:
		if s.WriteString(fixed[node.Op]); fixed[node.Op] == "" {
			s.err = fmt.Errorf("PostgreSQL and Go do not read `%s` alike", node)
		}
	}
}

func (s *speller) group(alternatives []*syntax.Regexp, quantifier string) {
	separator := "(?:"
	for _, alternative := range alternatives {
		s.WriteString(separator)
		s.node(alternative)
		separator = "|"
	}
	s.WriteString(")" + quantifier)
}

func (s *speller) literal(r rune, anyCase bool) {
	if !anyCase {
		s.character(r)
		return
	}
	ranges := []rune{r, r}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		ranges = append(ranges, other, other)
	}
	s.class(ranges)
}

// class takes the first and the last character of each range.
func (s *speller) class(ranges []rune) {
	if len(ranges) == 0 {
		s.err = errors.New("it has a class that matches nothing")
	}
	s.WriteString("[")
	for pair := range slices.Chunk(ranges, 2) {
		if s.character(pair[0]); pair[1] > pair[0] {
			s.WriteString("-")
			s.character(pair[1])
		}
	}
	s.WriteString("]")
}

func (s *speller) character(r rune) {
	switch {
	case r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)):
		s.WriteRune(r)
	case r <= 0xffff:
		fmt.Fprintf(s, `\u%04x`, r)
	default:
		fmt.Fprintf(s, `\U%08x`, r)
	}
}
