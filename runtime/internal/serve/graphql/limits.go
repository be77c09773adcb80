package graphql

import (
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// The limits on a request. docs/graphql.md states them.
const (
	maxTokens     = 10_000
	maxSelections = 1000
	maxDepth      = 20
	maxNesting    = 64
	maxCost       = 250_000
	// readCost is the cost of a field that goes to the database.
	readCost       = 5000
	maxAnswerBytes = 64 << 20
	maxBatch       = 32
	maxErrors      = 20
)

// tooLargeToParse returns the refusal of a query that passes one of the parser's limits, or nil.
// The parser's own errors tell these from a syntax error only in their text.
func tooLargeToParse(text string) error {
	tokens := lexer.New(&ast.Source{Input: text})
	for count, depth := 1, 0; ; count++ {
		token, err := tokens.ReadToken()
		switch token.Kind {
		case lexer.BraceL, lexer.BracketL:
			depth++
		case lexer.BraceR, lexer.BracketR:
			depth--
		}
		switch {
		case err != nil || token.Kind == lexer.EOF:
			return nil
		case count > maxTokens:
			return refuse(query.LimitExceeded, "the query has more than %d tokens: put long lists in variables", maxTokens)
		case depth > parser.MaxNestingDepth:
			return refuse(query.LimitExceeded, "the query is nested too deep: fields may go %d deep, and values %d", maxDepth, maxNesting)
		}
	}
}

// sizeCheck bounds a document before validation, whose time grows with the square of its size.
type sizeCheck struct {
	document   *ast.QueryDocument
	selections int
	reached    map[*ast.FragmentDefinition]bool
	// digits holds the literals that the validator was given a stand-in for.
	digits map[*ast.Value]string
	err    error
}

func checkSize(document *ast.QueryDocument) *sizeCheck {
	s := &sizeCheck{document: document, reached: map[*ast.FragmentDefinition]bool{}, digits: map[*ast.Value]string{}}
	for _, operation := range document.Operations {
		for _, variable := range operation.VariableDefinitions {
			s.value(variable.DefaultValue, 1)
			s.directives(variable.Directives)
		}
		s.directives(operation.Directives)
		s.walk(operation.SelectionSet, 1, nil)
	}
	for _, fragment := range document.Fragments {
		if s.directives(fragment.Directives); !s.reached[fragment] {
			s.walk(fragment.SelectionSet, 1, nil)
		}
	}
	return s
}

func (s *sizeCheck) walk(set ast.SelectionSet, depth int, spreading []string) {
	for _, item := range set {
		switch s.selections++; {
		case s.err != nil:
			return
		case s.selections > maxSelections:
			s.err = refuse(query.LimitExceeded, "the query has more than %d selections, counting each use of a fragment", maxSelections)
		case depth > maxDepth:
			s.err = refuse(query.LimitExceeded, "the query is more than %d fields deep", maxDepth)
		}
		switch item := item.(type) {
		case *ast.Field:
			s.arguments(item.Arguments)
			s.directives(item.Directives)
			s.walk(item.SelectionSet, depth+1, spreading)
		case *ast.InlineFragment:
			s.directives(item.Directives)
			s.walk(item.SelectionSet, depth, spreading)
		case *ast.FragmentSpread:
			s.directives(item.Directives)
			if slices.Contains(spreading, item.Name) {
				s.err = refuse(invalidQuery, "fragment %.100q spreads itself", item.Name)
			} else if fragment := s.document.Fragments.ForName(item.Name); fragment != nil {
				s.reached[fragment] = true
				s.walk(fragment.SelectionSet, depth, append(spreading, item.Name))
			}
		}
	}
}

func (s *sizeCheck) directives(directives ast.DirectiveList) {
	for _, directive := range directives {
		s.arguments(directive.Arguments)
	}
}

func (s *sizeCheck) arguments(arguments ast.ArgumentList) {
	for _, argument := range arguments {
		s.value(argument.Value, 1)
	}
}

// value also gets long numbers past the validator, which reads every literal as an int64 or a float64.
func (s *sizeCheck) value(value *ast.Value, depth int) {
	if value == nil {
		return
	}
	if depth > maxNesting {
		s.err = tooNested()
		return
	}
	if value.Kind == ast.IntValue || value.Kind == ast.FloatValue {
		if _, err := strconv.ParseInt(value.Raw, 10, 64); err != nil {
			value.Kind = ast.FloatValue
		}
		if _, err := strconv.ParseFloat(value.Raw, 64); err != nil {
			s.digits[value], value.Raw = value.Raw, "1e308"
		}
	}
	for _, child := range value.Children {
		s.value(child.Value, depth+1)
	}
}

func tooNested() error {
	return refuse(query.LimitExceeded, "a value is nested more than %d deep", maxNesting)
}

// cost counts each field as often as it can occur in the answer. It stops counting past maxCost.
func cost(fields []*selection, times int64, root bool) (total int64) {
	for _, field := range fields {
		size, paged := field.size()
		if total += times; paged || root && field.name != "__typename" {
			total += readCost
		}
		if total += cost(field.children, min(times*int64(size), maxCost+1), false); total > maxCost {
			break
		}
	}
	return total
}
