package syntax

import (
	"fmt"
	"strings"
)

// Print returns the canonical text of a tree: one line that parses back to the
// same tree. Identities of stored indexes are hashes of it, so the text for a
// given tree must never change.
func Print(node Node) string {
	var p printer
	p.node(node, levelPipe)
	return p.String()
}

type printer struct{ strings.Builder }

// node prints a node, in parentheses if it binds more loosely than loosest.
func (p *printer) node(node Node, loosest int) {
	if levelOf(node) < loosest {
		p.between("(", node, ")")
		return
	}
	switch n := node.(type) {
	case *Identity:
		p.WriteString(".")
	case *Literal:
		p.literal(n)
	case *Template:
		p.template(n)
	case *Path:
		p.path(n)
	case *Array:
		p.between("[", n.Elements, "]")
	case *Object:
		p.object(n)
	case *Negate:
		p.WriteString("-")
		p.node(n.Operand, levelTerm)
	case *Binary:
		p.binary(n)
	case *If:
		p.between("if ", n.Condition, "")
		p.branches(n)
	case *Try:
		p.try(n)
	case *Call:
		p.call(n)
	case *Binding:
		p.node(n.Source, levelTerm)
		p.between(" as $"+n.Name+" | ", n.Body, "")
	case *Variable:
		p.WriteString("$" + n.Name)
	}
}

func levelOf(node Node) int {
	switch n := node.(type) {
	case *Binary:
		return levels[n.Op]
	case *Binding:
		return levelPipe
	case *Negate, *Try:
		return levelPrefix
	}
	return levelTerm
}

func (p *printer) between(before string, node Node, after string) {
	p.WriteString(before)
	if node != nil {
		p.node(node, levelPipe)
	}
	p.WriteString(after)
}

func (p *printer) literal(literal *Literal) {
	if literal.Kind == String {
		p.template(&Template{Texts: []string{literal.Value}})
	} else {
		p.WriteString(literal.Value)
	}
}

func (p *printer) template(template *Template) {
	p.WriteString(`"`)
	for i, text := range template.Texts {
		p.escaped(text)
		if i == len(template.Values) {
			break
		}
		if parameter, ok := template.Values[i].(*Parameter); ok {
			p.WriteString("{{" + parameter.Name + "}}")
		} else {
			p.between(`\(`, template.Values[i], ")")
		}
	}
	p.WriteString(`"`)
}

// escaped names its ranges outright, because Unicode's tables change over time.
func (p *printer) escaped(text string) {
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			p.WriteString(`\` + string(r))
		case r < 0x20 || (0x7f <= r && r <= 0x9f) || r == 0x2028 || r == 0x2029:
			fmt.Fprintf(&p.Builder, `\u%04x`, r)
		default:
			p.WriteRune(r)
		}
	}
}

func (p *printer) path(path *Path) {
	switch path.Subject.(type) {
	case *Identity:
		if _, isWord := wordOf(path.Steps[0].Index); !isWord {
			p.WriteString(".")
		}
	case *Call, *Array, *Object, *Variable:
		p.node(path.Subject, levelTerm)
	default:
		p.between("(", path.Subject, ")")
	}
	for _, step := range path.Steps {
		p.step(step)
	}
}

func (p *printer) step(step Step) {
	if word, ok := wordOf(step.Index); ok {
		p.WriteString("." + word)
	} else if step.Kind == StepSlice {
		p.between("[", step.From, "")
		p.between(":", step.To, "]")
	} else {
		p.between("[", step.Index, "]")
	}
	if step.Optional {
		p.WriteString("?")
	}
}

// wordOf returns the text of a string literal that needs no quotes as a key.
func wordOf(node Node) (string, bool) {
	key, ok := Step{Index: node}.Key()
	return key, ok && key != "" && wordLength(key) == len(key)
}

func (p *printer) object(object *Object) {
	p.WriteString("{")
	for i, entry := range object.Entries {
		if i > 0 {
			p.WriteString(", ")
		}
		p.key(entry.Key)
		if entry.Value != nil {
			p.WriteString(": ")
			p.node(entry.Value, levelAlternative)
		}
	}
	p.WriteString("}")
}

func (p *printer) key(key Node) {
	text, isWord := wordOf(key)
	_, isTemplate := key.(*Template)
	switch {
	case isWord:
		p.WriteString(text)
	case isTemplate || text != "":
		p.node(key, levelTerm)
	default:
		p.between("(", key, ")")
	}
}

func (p *printer) binary(binary *Binary) {
	left, right := levels[binary.Op], levels[binary.Op]+1
	if binary.Op == OpPipe {
		left, right = right, left
	}
	p.node(binary.Left, left)
	if binary.Op != OpComma {
		p.WriteString(" ")
	}
	p.WriteString(string(binary.Op) + " ")
	p.node(binary.Right, right)
}

func (p *printer) branches(node *If) {
	p.between(" then ", node.Then, "")
	if next, ok := node.Else.(*If); ok {
		p.between(" elif ", next.Condition, "")
		p.branches(next)
	} else {
		p.between(" else ", node.Else, " end")
	}
}

func (p *printer) try(try *Try) {
	p.WriteString("try ")
	p.node(try.Body, levelTerm)
	if try.Catch != nil {
		p.WriteString(" catch ")
		p.node(try.Catch, levelTerm)
	}
}

func (p *printer) call(call *Call) {
	p.WriteString(call.Name)
	separator := "("
	for _, arg := range call.Args {
		p.between(separator, arg, "")
		separator = "; "
	}
	if len(call.Args) > 0 {
		p.WriteString(")")
	}
}
