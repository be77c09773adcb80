package check

import (
	"fmt"

	"github.com/cindex-project/cindex/grammar/internal/diagnostic"
	"github.com/cindex-project/cindex/grammar/internal/schema"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

// UnknownFields finds the paths of a column that certainly start at the record
// and name a field that it lacks.
func UnknownFields(source schema.Source, tree syntax.Node) []syntax.Problem {
	var found findings
	found.fieldsIn(source, tree)
	return found
}

func (f *findings) fieldsIn(source schema.Source, node syntax.Node) {
	if path, ok := node.(*syntax.Path); ok && len(*f) < MaxProblems {
		_, fromInput := path.Subject.(*syntax.Identity)
		if name, ok := path.Steps[0].Key(); ok && fromInput {
			f.field(source, path, name)
		}
	}
	for _, child := range sharingInput(node) {
		f.fieldsIn(source, child)
	}
}

// sharingInput returns the children whose input is that of node.
func sharingInput(node syntax.Node) []syntax.Node {
	switch n := node.(type) {
	case *syntax.Binary:
		if n.Op == syntax.OpPipe {
			return []syntax.Node{n.Left}
		}
	case *syntax.Try:
		return []syntax.Node{n.Body}
	case *syntax.Call:
		switch n.Name {
		case "any", "all":
			return n.Args[:len(n.Args)/2]
		case "map", "map_values", "with_entries", "paths", "min_by", "max_by", "sort_by", "unique_by":
			return nil
		}
	}
	return syntax.Children(node)
}

// field looks a field up, and reports it if the source lacks it.
func (f *findings) field(source schema.Source, at syntax.Node, name string) (schema.Field, bool) {
	field, ok := schema.Lookup(source, name)
	if !ok {
		f.add(at, fmt.Sprintf("`.%s` is not a field of %s records", name, source), fieldAdvice(source, name))
	}
	return field, ok
}

func fieldAdvice(source schema.Source, name string) string {
	for _, other := range schema.Sources() {
		if _, ok := schema.Lookup(other, name); ok {
			return fmt.Sprintf("It is a field under source = %q.", other)
		}
	}
	var paths []string
	for _, field := range schema.Fields(source) {
		paths = append(paths, "."+field.Name)
	}
	body := "payload"
	if source == schema.Exercises {
		body = "argument"
	}
	return diagnostic.DidYouMean("."+name, paths, fmt.Sprintf("To read a key of the %s, write `.%s.%s`.", body, body, name))
}
