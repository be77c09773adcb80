package sqltext

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

// Query is the SQL of a view.
type Query struct {
	// Text has no closing semicolon, and has each parameter inside a plain string, as '{{NAME}}'.
	Text string
	// Unbound is Text with NULL for each string that has a parameter. It is empty if none has.
	Unbound string
	// Canonical is equal for two queries that differ only in space, comments and the case of words.
	Canonical string
	// Lists are the parameters that IN, ANY or ALL takes, and Texts the others.
	Lists, Texts []string

	// tokens are those that mean something.
	tokens []token
}

var (
	anyMarker    = regexp.MustCompile(marker)
	markedString = regexp.MustCompile(`(?s)'.*` + marker + `.*'`)
	soleMarker   = regexp.MustCompile(`^'?` + marker + `'?$`)
)

// Read splits a query. It is usable if there is no problem.
func Read(text string) (q Query, problems []syntax.Problem) {
	all, problem := split(text)
	if problem != nil {
		return q, []syntax.Problem{*problem}
	}
	q.tokens = slices.DeleteFunc(slices.Clone(all), func(t token) bool { return t.kind == space || t.kind == comment })
	if q.is(len(q.tokens)-1, ";") {
		q.tokens = q.tokens[:len(q.tokens)-1]
	}
	var written, unbound, canonical strings.Builder
	i := 0
	for _, t := range all {
		switch {
		case i == len(q.tokens):
		case t.kind == space || t.kind == comment:
			written.WriteString(anyMarker.ReplaceAllString(t.text, "$1"))
			unbound.WriteString(anyMarker.ReplaceAllString(t.text, "$1"))
		default:
			text := q.withParameters(i)
			written.WriteString(text)
			unbound.WriteString(markedString.ReplaceAllString(text, "NULL"))
			canonical.WriteString(t.spelling() + " ")
			i++
		}
	}
	q.Text, q.Canonical = strings.TrimSpace(strings.ReplaceAll(written.String(), "\r\n", "\n")), strings.ReplaceAll(canonical.String(), "\r\n", "\n")
	q.Lists, q.Texts = slices.Compact(slices.Sorted(slices.Values(q.Lists))), slices.Compact(slices.Sorted(slices.Values(q.Texts)))
	if q.Lists != nil || q.Texts != nil {
		q.Unbound = strings.TrimSpace(strings.ReplaceAll(unbound.String(), "\r\n", "\n"))
	}
	return q, slices.Concat(q.checkFrame(), q.checkParameters(), q.checkTimes())
}

// is reports whether there is a token i, and it is one of some symbols or lower-case words.
func (q *Query) is(i int, spellings ...string) bool {
	return 0 <= i && i < len(q.tokens) && slices.Contains(spellings, q.tokens[i].spelling())
}

// withParameters returns token i as Text has it, and notes its parameters.
func (q *Query) withParameters(i int) string {
	text := q.tokens[i].text
	if q.tokens[i].kind == parameter {
		text = "'" + text + "'"
	}
	if sole := soleMarker.FindStringSubmatch(text); sole != nil && q.is(i-2, "in", "any", "all") && q.is(i-1, "(") && q.is(i+1, ")") {
		q.Lists = append(q.Lists, sole[1])
		if text = "cindex_internal.parameter_list(" + text + ")"; q.is(i-2, "in") {
			return "SELECT unnest(" + text + ")"
		}
		return text
	}
	for _, found := range anyMarker.FindAllStringSubmatch(text, -1) {
		q.Texts = append(q.Texts, found[1])
	}
	return text
}

func problemAt(t token, message, suggestion string) []syntax.Problem {
	return []syntax.Problem{{Pos: t.at, Message: message, Suggestion: suggestion}}
}

// checkFrame makes sure that the query stays one thing when it is put in parentheses.
func (q *Query) checkFrame() []syntax.Problem {
	if !q.is(0, "select", "with", "values", "table", "(") {
		return problemAt(append(q.tokens, token{})[0], "`sql` must be a query", "Begin it with SELECT or WITH.")
	}
	var open []token
	for _, t := range q.tokens {
		switch {
		case strings.ContainsRune(t.text, 0):
			return problemAt(t, "PostgreSQL cannot hold the character U+0000", "Remove it.")
		case t.text == ";":
			return problemAt(t, "`sql` must be a single query", "Use WITH to name its parts.")
		case t.text == "(":
			open = append(open, t)
		case t.text == ")" && len(open) == 0:
			return problemAt(t, "this parenthesis was never opened", "Remove it.")
		case t.text == ")":
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return problemAt(open[len(open)-1], "this parenthesis is never closed", "Close it.")
	}
	return nil
}

func (q *Query) checkParameters() (problems []syntax.Problem) {
	for i, t := range q.tokens {
		switch {
		case !anyMarker.MatchString(t.text):
		case t.kind != plainString && t.kind != parameter || q.is(i-1, "&", "b", "x", "n", "e") && q.touches(i) ||
			i > 0 && (q.tokens[i-1].kind == plainString || q.tokens[i-1].kind == otherString || q.tokens[i-1].kind == parameter):
			problems = append(problems, problemAt(t, "a parameter can stand only in a plain string", "Write it as '{{NAME}}', and join strings with ||.")...)
		case q.is(i-1, "interval", "timestamp", "timestamptz", "date", "numeric"):
			problems = append(problems, problemAt(t, "a parameter cannot follow the name of a type", "Write '{{NAME}}'::"+q.tokens[i-1].name()+".")...)
		}
	}
	return problems
}

// touches reports whether nothing stands between token i and the one before it.
func (q *Query) touches(i int) bool {
	return int(q.tokens[i].at-q.tokens[i-1].at) == len(q.tokens[i-1].text)
}
