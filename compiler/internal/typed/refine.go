package typed

import (
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/daml"
	"github.com/cindex-project/cindex/compiler/internal/lower"
	"github.com/cindex-project/cindex/grammar"
)

// Refine returns what Check does, and a copy of the filter in which each jsonb
// column that always holds one kind of scalar ends in a coercion. The type is
// thus in the expression, which is what SQL, gojq and the identity all come from.
func Refine(library *daml.Library, filter *grammar.Filter) (*grammar.Filter, grammar.Diagnostics) {
	values, found := columns(library, filter)
	refined := *filter
	refined.Columns = slices.Clone(filter.Columns)
	for i, v := range values {
		expression := &refined.Columns[i].Expression
		coercion := (&checker{library: library}).coercion(v)
		if coercion == "" || lower.ColumnType(*expression) != "jsonb" {
			continue
		}
		tree := coerced(expression.Tree, coercion)
		// The runtime must be able to parse it back, within the limits on an expression.
		if _, err := grammar.ParseSelect("", filter.Version, grammar.Canonical(tree)); err == nil {
			expression.Tree = tree
		}
	}
	return &refined, found
}

// coercion returns the one that fits all of v, or "".
func (c *checker) coercion(v value) string {
	if v.open || len(v.shapes) == 0 {
		return ""
	}
	coercion := coercions[c.kind(v.shapes[0])]
	if coercion == "" || slices.ContainsFunc(v.shapes, func(s shape) bool { return coercions[c.kind(s)] != coercion }) {
		return ""
	}
	if v.null {
		return keepingNull(coercion)
	}
	return coercion
}

// coerced is `. | tree | coercion`. The idle `. |` tells it from what people write.
func coerced(tree grammar.Node, coercion string) grammar.Node {
	at := tree.Position()
	pipe := func(left, right grammar.Node) grammar.Node {
		return &grammar.Binary{Pos: at, Op: grammar.OpPipe, Left: left, Right: right}
	}
	return pipe(&grammar.Identity{Pos: at}, pipe(tree, parsed(coercion, at)))
}

// Refines reports whether Refine could have made one canonical expression of the other.
func Refines(refined, plain string) bool {
	if refined == plain {
		return false
	}
	expression, err := grammar.ParseSelect("", 2, plain)
	if err != nil {
		return false
	}
	for _, coercion := range coercions {
		for _, text := range []string{coercion, keepingNull(coercion)} {
			if grammar.Canonical(coerced(expression.Tree, text)) == refined {
				return true
			}
		}
	}
	return false
}
