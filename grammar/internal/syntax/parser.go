package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Limits on one expression.
const (
	// MaxLength is in bytes, with numbers counted in plain notation.
	MaxLength = 64 << 10
	// MaxNesting counts terms inside terms: brackets, calls, if, try and minus.
	MaxNesting = 100
	// MaxDepth is the height of the tree, to which each link of a chain of
	// operators and each step of a path adds one.
	MaxDepth = 1000
)

// Problem is something wrong at a place in an expression.
type Problem struct {
	Pos
	Message, Suggestion string
}

// Parse builds the tree of text, or returns the first problem with its syntax.
// It does not check that the functions called exist.
//
// The catalog stores expressions in canonical form and the runtime parses that,
// so the limits hold for both spellings.
func Parse(text string) (Node, *Problem) {
	tree, problem := parse(text)
	if problem != nil {
		return nil, problem
	}
	if _, problem := parse(Print(tree)); problem != nil {
		return nil, &Problem{0, problem.Message + " once it is normalised", problem.Suggestion}
	}
	return tree, nil
}

func parse(text string) (Node, *Problem) {
	if len(text) > MaxLength {
		return nil, tooLong(0)
	}
	if !utf8.ValidString(text) {
		return nil, &Problem{0, "the expression is not valid UTF-8", ""}
	}
	p := parser{text: text, token: scan(text, 0), length: len(text)}
	if p.token.kind == tokenEnd {
		return nil, &Problem{0, "the expression is empty", "Write an expression such as `.contract_id`."}
	}
	tree := p.expression()
	if p.token.kind != tokenEnd {
		p.unexpected("an operator or the end of the expression")
	}
	if p.problem != nil {
		return nil, p.problem
	}
	if height(tree) > MaxDepth {
		return nil, &Problem{0, fmt.Sprintf("the expression chains more than %d operations", MaxDepth), "Split it into several columns or filters."}
	}
	return tree, nil
}

func tooLong(at Pos) *Problem {
	return &Problem{at, fmt.Sprintf("the expression is longer than %d bytes", MaxLength), "Split it into several columns or filters."}
}

func height(node Node) int {
	below := 0
	for _, child := range Children(node) {
		below = max(below, height(child))
	}
	if path, ok := node.(*Path); ok {
		return below + len(path.Steps)
	}
	return below + 1
}

// parser descends recursively. After its first problem it sees only the end of
// the text, so every rule returns without checking for failure.
type parser struct {
	text    string
	token   token
	length  int
	nesting int
	problem *Problem
}

func (p *parser) seek(offset int) {
	if p.problem == nil {
		p.token = scan(p.text, offset)
	}
}

func (p *parser) next() token {
	current := p.token
	p.seek(current.end())
	return current
}

func (p *parser) accept(text string) bool {
	if p.token.text != text {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected("`" + text + "`")
	}
}

func (p *parser) unexpected(wanted string) {
	problem, refused := refusal(p.token)
	if !refused {
		problem = Problem{p.token.Pos, fmt.Sprintf("expected %s, found %s", wanted, p.token), ""}
	}
	p.fail(problem)
}

func (p *parser) fail(problem Problem) {
	if p.problem == nil {
		p.problem = &problem
	}
	p.token = token{Pos: Pos(len(p.text))}
}

// Binding strengths, loosest first. Unlike jq, jaq binds `%` tighter than `*`,
// and `<` tighter than `==`.
const (
	levelPipe = iota + 1
	levelComma
	levelAlternative
	levelOr
	levelAnd
	levelEquality
	levelOrder
	levelSum
	levelProduct
	levelRemainder
	levelPrefix
	levelTerm
)

var levels = map[Operator]int{
	OpPipe: levelPipe, OpComma: levelComma, OpAlternative: levelAlternative, OpOr: levelOr, OpAnd: levelAnd,
	OpEqual: levelEquality, OpNotEqual: levelEquality,
	OpLess: levelOrder, OpLessEqual: levelOrder, OpGreater: levelOrder, OpGreaterEqual: levelOrder,
	OpAdd: levelSum, OpSubtract: levelSum, OpMultiply: levelProduct, OpDivide: levelProduct, OpRemainder: levelRemainder,
}

func (p *parser) expression() Node { return p.binary(levelPipe, true) }

// binary parses operators that bind at least as tightly as loosest. The value
// of an object's entry is parsed without commas.
func (p *parser) binary(loosest int, commas bool) Node {
	left := p.term()
	for {
		if p.token.text == "as" && loosest <= levelAlternative {
			return p.binding(left, commas)
		}
		op := Operator(p.token.text)
		if levels[op] < loosest || (op == OpComma && !commas) {
			return left
		}
		at, rightLevel := p.next().Pos, levels[op]+1
		if op == OpPipe {
			rightLevel = levelPipe
		}
		left = join(at, op, left, p.binary(rightLevel, commas))
	}
}

// binding parses from `as`. As in jq 1.8, its source goes back to the nearest `|` or comma.
func (p *parser) binding(source Node, commas bool) Node {
	node := &Binding{Pos: p.next().Pos, Source: source}
	if !p.token.isVariable() {
		p.fail(Problem{p.token.Pos, fmt.Sprintf("expected a variable after `as`, found %s", p.token), "Bind one value at a time, as in `.payload as $p | $p.owner`."})
	}
	node.Name = strings.TrimPrefix(p.next().text, "$")
	p.expect("|")
	node.Body = p.binary(levelPipe, commas)
	return node
}

// join regroups the operators whose grouping has no effect, so that redundant
// parentheses round part of a chain give the same tree.
func join(at Pos, op Operator, left, right Node) Node {
	if l, ok := left.(*Binary); ok && l.Op == op && op == OpPipe {
		l.Right = join(at, op, l.Right, right)
		return l
	}
	if r, ok := right.(*Binary); ok && r.Op == op && op != OpPipe && levels[op] <= levelAnd {
		r.Left = join(at, op, left, r.Left)
		return r
	}
	return &Binary{Pos: at, Op: op, Left: left, Right: right}
}
