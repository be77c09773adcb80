package syntax

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/numeral"
)

var (
	wordLiterals = map[string]LiteralKind{"null": Null, "false": False, "true": True}
	infixWords   = []string{"and", "or", "then", "elif", "else", "end", "catch", "as"}
)

// term parses a primary with its `?` and its steps.
func (p *parser) term() Node {
	start := p.token.Pos
	p.nesting++
	defer func() { p.nesting-- }()
	if p.nesting > MaxNesting {
		p.fail(Problem{start, fmt.Sprintf("the expression nests more than %d levels deep", MaxNesting), "Write it as a pipe of simpler steps."})
	}
	subject := p.primary()
	if p.optional() {
		subject = &Try{Pos: start, Body: subject}
	}
	return extend(start, subject, p.steps())
}

func (p *parser) primary() Node {
	start := p.token
	_, refused := refusal(start)
	switch {
	case start.kind == tokenField:
		return &Identity{start.Pos}
	case start.text == ".":
		return p.dot()
	case start.isVariable():
		return &Variable{start.Pos, p.next().text[1:]}
	case start.kind == tokenNumber:
		return p.number()
	case start.text == `"`:
		return p.string()
	case p.accept(".."):
		return &Call{Pos: start.Pos, Name: "recurse"}
	case p.accept("-"):
		return &Negate{Pos: start.Pos, Operand: p.term()}
	case p.accept("("):
		inner := p.expression()
		p.expect(")")
		return inner
	case p.accept("["):
		return p.array(start.Pos)
	case p.accept("{"):
		return p.object(start.Pos)
	case p.accept("if"):
		return p.conditional(start.Pos)
	case p.accept("try"):
		return p.try(start.Pos)
	case start.kind == tokenWord && !refused && !slices.Contains(infixWords, start.text):
		return p.call()
	}
	p.unexpected("an expression")
	return &Identity{start.Pos}
}

// dot leaves the dot in place when it begins a step.
func (p *parser) dot() Node {
	dot := p.token
	switch following := scan(p.text, dot.end()); {
	case following.kind == tokenNumber:
		p.fail(Problem{dot.Pos, "a dot cannot be followed by a digit", "Write a number as 0.5, an index as .[0] and a key as .[\"0\"]."})
	case following.text != `"` && following.text != "[":
		p.next()
	}
	return &Identity{dot.Pos}
}

func (p *parser) number() Node {
	number := p.next()
	plain, ok := numeral.JSON(number.text, numeral.MaxDigits)
	if !ok {
		p.fail(Problem{number.Pos, fmt.Sprintf("the number has more than %d digits before or after its point", numeral.MaxDigits), ""})
	}
	if p.length += len(plain) - len(number.text); p.length > MaxLength {
		p.fail(*tooLong(number.Pos))
	}
	if strings.Contains(plain, ".") {
		return &Literal{Pos: number.Pos, Kind: Float, Value: plain}
	}
	return &Literal{Pos: number.Pos, Kind: Integer, Value: plain}
}

func (p *parser) array(start Pos) Node {
	array := &Array{Pos: start}
	if !p.accept("]") {
		array.Elements = p.expression()
		p.expect("]")
	}
	return array
}

func (p *parser) object(start Pos) Node {
	object := &Object{Pos: start}
	for !p.accept("}") {
		object.Entries = append(object.Entries, p.entry())
		if !p.accept(",") {
			p.expect("}")
			break
		}
	}
	return object
}

func (p *parser) entry() Entry {
	var key Node
	switch start := p.token; {
	case start.isVariable():
		name := p.next().text[1:]
		return Entry{&Literal{Pos: start.Pos, Kind: String, Value: name}, &Variable{start.Pos, name}}
	case start.kind == tokenWord:
		key = &Literal{Pos: start.Pos, Kind: String, Value: p.next().text}
	case start.text == `"`:
		key = p.string()
	case p.accept("("):
		key = p.expression()
		p.expect(")")
		if p.token.text != ":" {
			p.unexpected("`:`")
		}
	default:
		p.unexpected("a key")
	}
	if p.accept(":") {
		return Entry{key, p.binary(levelPipe, false)}
	}
	if name, ok := key.(*Literal); ok {
		index := *name
		return Entry{key, &Path{name.Pos, &Identity{name.Pos}, []Step{{Pos: name.Pos, Index: &index}}}}
	}
	return Entry{Key: key}
}

func (p *parser) conditional(start Pos) Node {
	node := &If{Pos: start, Condition: p.expression()}
	p.expect("then")
	node.Then = p.expression()
	switch at := p.token.Pos; {
	case p.accept("elif"):
		node.Else = p.conditional(at)
		return node
	case p.accept("else"):
		node.Else = p.expression()
	default:
		node.Else = &Identity{at}
	}
	p.expect("end")
	return node
}

func (p *parser) try(start Pos) Node {
	node := &Try{Pos: start, Body: p.term()}
	if p.accept("catch") {
		node.Catch = p.term()
	}
	return node
}

func (p *parser) call() Node {
	name := p.next()
	call := &Call{Pos: name.Pos, Name: name.text}
	if p.accept("(") {
		for more := true; more; more = p.accept(";") {
			call.Args = append(call.Args, p.expression())
		}
		p.expect(")")
	} else if kind, ok := wordLiterals[name.text]; ok {
		return &Literal{Pos: name.Pos, Kind: kind, Value: name.text}
	}
	return call
}
