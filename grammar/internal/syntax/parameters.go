package syntax

import (
	"regexp"
	"slices"
)

// Parameter is `{{Name}}`. It occurs only among the Values of a Template, whose position it has.
type Parameter struct {
	Pos
	Name string
}

var parameterPattern = regexp.MustCompile(`\{\{([A-Z][A-Z0-9_]*)\}\}`)

// MarkParameters returns a copy of tree in which each string that holds `{{NAME}}` is a Template.
func MarkParameters(tree Node) Node {
	return rewriteStrings(tree, func(old *Template) *Template {
		marked := &Template{Pos: old.Pos}
		for i, text := range old.Texts {
			start := 0
			for _, at := range parameterPattern.FindAllStringSubmatchIndex(text, -1) {
				marked.Texts = append(marked.Texts, text[start:at[0]])
				marked.Values = append(marked.Values, &Parameter{old.Pos, text[at[2]:at[3]]})
				start = at[1]
			}
			marked.Texts = append(marked.Texts, text[start:])
			if i < len(old.Values) {
				marked.Values = append(marked.Values, old.Values[i])
			}
		}
		return marked
	})
}

// Bind returns a copy of tree with each parameter's value in its place, as text that is never parsed.
func Bind(tree Node, values map[string]string) Node {
	return rewriteStrings(tree, func(old *Template) *Template {
		bound, text := &Template{Pos: old.Pos}, []byte(old.Texts[0])
		for i, value := range old.Values {
			if parameter, ok := value.(*Parameter); ok {
				text = append(text, values[parameter.Name]...)
			} else {
				bound.Texts, bound.Values, text = append(bound.Texts, string(text)), append(bound.Values, value), nil
			}
			text = append(text, old.Texts[i+1]...)
		}
		bound.Texts = append(bound.Texts, string(text))
		return bound
	})
}

// Parameters lists the names that some trees use, sorted. A tree may be nil.
func Parameters(trees ...Node) []string {
	var names []string
	for _, tree := range trees {
		Walk(tree, func(node Node) bool {
			if parameter, ok := node.(*Parameter); ok {
				names = append(names, parameter.Name)
			}
			return true
		})
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// IsText reports whether node is a string that is the same for every record: one with no interpolation but parameters.
func IsText(node Node) bool {
	switch n := node.(type) {
	case *Literal:
		return n.Kind == String
	case *Template:
		return !slices.ContainsFunc(n.Values, func(value Node) bool {
			_, isParameter := value.(*Parameter)
			return !isParameter
		})
	}
	return false
}

// rewriteStrings copies a tree, passing each string through change. A literal goes as a Template with no values.
func rewriteStrings(node Node, change func(*Template) *Template) Node {
	again := func(child Node) Node { return rewriteStrings(child, change) }
	changed := func(template *Template) Node {
		if template = change(template); len(template.Values) > 0 {
			return template
		}
		return &Literal{template.Pos, String, template.Texts[0]}
	}
	switch n := node.(type) {
	case *Literal:
		if n.Kind == String {
			return changed(&Template{Pos: n.Pos, Texts: []string{n.Value}})
		}
	case *Template:
		return changed(&Template{n.Pos, n.Texts, mapped(n.Values, again)})
	case *Path:
		return &Path{n.Pos, again(n.Subject), mapped(n.Steps, func(s Step) Step {
			s.Index, s.From, s.To = again(s.Index), again(s.From), again(s.To)
			return s
		})}
	case *Array:
		return &Array{n.Pos, again(n.Elements)}
	case *Object:
		return &Object{n.Pos, mapped(n.Entries, func(e Entry) Entry { return Entry{again(e.Key), again(e.Value)} })}
	case *Negate:
		return &Negate{n.Pos, again(n.Operand)}
	case *Binary:
		return &Binary{n.Pos, n.Op, again(n.Left), again(n.Right)}
	case *If:
		return &If{n.Pos, again(n.Condition), again(n.Then), again(n.Else)}
	case *Try:
		return &Try{n.Pos, again(n.Body), again(n.Catch)}
	case *Call:
		return &Call{n.Pos, n.Name, mapped(n.Args, again)}
	}
	return node
}

func mapped[T any](items []T, change func(T) T) []T {
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = change(item)
	}
	return items
}
