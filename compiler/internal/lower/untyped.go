package lower

import "github.com/cindex-project/cindex/grammar"

// Untyped reports whether the text of a column leaves it jsonb.
func Untyped(tree grammar.Node, source grammar.Source) bool {
	return columnType(tree, source) == typeJSON
}
