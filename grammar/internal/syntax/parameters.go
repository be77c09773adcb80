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
	return rewriteStrings(bindLists(tree, values), func(old *Template) *Template {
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
	node = rewrite(node, func(child Node) Node { return rewriteStrings(child, change) })
	template, isString := node.(*Template)
	if literal, ok := node.(*Literal); ok && literal.Kind == String {
		template, isString = &Template{Pos: literal.Pos, Texts: []string{literal.Value}}, true
	}
	if !isString {
		return node
	}
	changed := change(template)
	if len(changed.Values) > 0 {
		return changed
	}
	return &Literal{Pos: changed.Pos, Kind: String, Value: changed.Texts[0], Bound: len(template.Values) > 0}
}
