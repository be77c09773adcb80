package check

import (
	"fmt"

	"github.com/cindex-project/cindex/grammar/internal/diagnostic"
	"github.com/cindex-project/cindex/grammar/internal/schema"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

// Record is the input of an expression.
type Record struct {
	// Source is empty if it is not known.
	Source schema.Source
	Fields []schema.Field
}

// UnknownFields finds the paths that certainly start at the record and name a field that it lacks, if that matters.
func UnknownFields(record Record, tree syntax.Node, matters func(name string) bool) []syntax.Problem {
	var found findings
	onRecord(tree, func(node syntax.Node) {
		if path, name, ok := fieldOf(node); ok && record.Source != "" && matters(name) && len(found) < MaxProblems {
			found.field(record, path, name)
		}
	})
	return found
}

func fieldOf(node syntax.Node) (path *syntax.Path, name string, ok bool) {
	if path, ok = node.(*syntax.Path); !ok {
		return nil, "", false
	}
	_, fromInput := path.Subject.(*syntax.Identity)
	name, ok = path.Steps[0].Key()
	return path, name, ok && fromInput
}

// onRecord visits a node whose input is the record, and each below it that certainly has the same.
func onRecord(node syntax.Node, visit func(syntax.Node)) {
	visit(node)
	for _, child := range sharingInput(node) {
		onRecord(child, visit)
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
func (f *findings) field(record Record, at syntax.Node, name string) (schema.Field, bool) {
	field, ok := schema.Find(record.Fields, name)
	if !ok {
		f.add(at, fmt.Sprintf("`.%s` is not a field of %s records", name, record.Source), fieldAdvice(record, name))
	}
	return field, ok
}

func fieldAdvice(record Record, name string) string {
	if _, ok := schema.Find(schema.Readable(record.Source, 2), name); ok {
		return Version2Advice
	} else if name == schema.Item.Name {
		return "It holds a value of `each`, for `where` and [select] of a filter that has that key."
	}
	for _, other := range schema.Sources() {
		if _, ok := schema.Find(schema.Fields(other), name); ok {
			return fmt.Sprintf("It is a field under source = %q.", other)
		}
	}
	var paths []string
	for _, field := range record.Fields {
		paths = append(paths, "."+field.Name)
	}
	body := "payload"
	if record.Source == schema.Exercises {
		body = "argument"
	}
	return diagnostic.DidYouMean("."+name, paths, fmt.Sprintf("To read a key of the %s, write `.%s.%s`.", body, body, name))
}
