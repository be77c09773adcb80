package check

import (
	"fmt"
	"regexp"

	"github.com/cindex-project/cindex/grammar/internal/condition"
	"github.com/cindex-project/cindex/grammar/internal/schema"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

// general checks a `where` of version 2 that keeps to the dictionary. It is any expression, less those that can only be mistakes.
func (w *where) general(tree syntax.Node) {
	w.findings = UnknownFields(w.record, tree, func(string) bool { return true })
	syntax.Walk(tree, func(node syntax.Node) bool {
		w.literal(condition.Fixed(node), schema.Field{})
		_, constant := syntax.Constant(node)
		return !constant
	})
	onRecord(tree, func(node syntax.Node) {
		if path, name, ok := fieldOf(node); ok && len(path.Steps) > 1 && syntax.IsText(path.Steps[1].Index) && !path.Steps[1].Optional {
			if field, known := schema.Find(w.record.Fields, name); known {
				w.hasKeys(field, path)
			}
		}
		if binary, ok := node.(*syntax.Binary); ok && (binary.Op == syntax.OpEqual || binary.Op == syntax.OpNotEqual) {
			w.compared(binary.Left, binary.Right)
			w.compared(binary.Right, binary.Left)
		}
	})
}

// compared checks that a field can hold the literal that it is compared with.
func (w *where) compared(subject, other syntax.Node) {
	if name, keys, ok := syntax.FieldPath(subject); ok && len(keys) == 0 && condition.IsFixed(other) {
		field, _ := schema.Find(w.record.Fields, name)
		w.literal(syntax.Literal{Pos: other.Position(), Kind: condition.Fixed(other).Kind, Value: "0"}, field)
	}
}

var nearParameter = regexp.MustCompile(`\{\{\s*([\pL\pN_][\pL\pN_.-]*)\s*\}\}?|\{\s*([A-Z][A-Z0-9_]*)\s*\}\}`)

// NearParameters finds text that looks like a parameter, in a tree whose real ones are marked.
func NearParameters(tree syntax.Node) []syntax.Problem {
	var found findings
	syntax.Walk(tree, func(node syntax.Node) bool {
		var texts []string
		switch n := node.(type) {
		case *syntax.Literal:
			texts = []string{n.Value}
		case *syntax.Template:
			texts = n.Texts
		}
		for _, text := range texts {
			if match := nearParameter.FindString(text); match != "" {
				found.add(node, fmt.Sprintf("%q is plain text, not a parameter", match),
					"A parameter is written like {{MY_PARTY}}: a capital letter, then capitals, digits and `_`, with no spaces.")
			}
		}
		return true
	})
	return found
}
