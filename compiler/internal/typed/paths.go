package typed

import (
	"maps"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/compiler/internal/daml"
	"github.com/cindex-project/cindex/grammar"
)

func (c *checker) path(path *grammar.Path, in value) value {
	at := c.eval(path.Subject, in)
	for _, step := range path.Steps {
		for _, operand := range []grammar.Node{step.Index, step.From, step.To} {
			c.eval(operand, in)
		}
		next := c.step(step, at)
		if step.Kind != grammar.StepIterate {
			next = next.or(value{null: at.null, optional: at.optional})
		}
		at = next
	}
	return at
}

func (c *checker) step(step grammar.Step, at value) value {
	if key, ok := step.Key(); ok {
		return c.key(step, at, key)
	}
	switch step.Kind {
	case grammar.StepIterate:
		return c.iterate(step, at)
	case grammar.StepSlice:
		return c.each(at, func(s shape) value {
			if s.elements != nil || c.kind(s) == daml.List || c.kind(s) == daml.GenMap {
				return one(s)
			}
			return unknown
		})
	}
	position, constant := grammar.Constant(step.Index)
	if !constant {
		return unknown
	}
	return c.lookUp(step, at, "has no elements", func(s shape) (value, bool) {
		if i := slices.Index([]string{"0", "1"}, position.Value); s.pair != nil && i >= 0 {
			return s.pair[i], true
		}
		items, ok := c.items(s)
		return items.or(null), ok && c.kind(s) != daml.Record && c.kind(s) != daml.Variant
	})
}

func (c *checker) iterate(at grammar.Node, in value) value {
	return c.lookUp(at, in, "has no elements", c.items)
}

// lookUp applies find to each shape, and complains if it is certain to fit none.
func (c *checker) lookUp(at grammar.Node, in value, complaint string, find func(shape) (value, bool)) value {
	out, fits := c.search(in, find)
	if !fits {
		c.refuse(at, "", "%s %s", c.describe(in), complaint)
	}
	return out
}

func (c *checker) search(in value, find func(shape) (value, bool)) (out value, fits bool) {
	out = c.each(in, func(s shape) value {
		found, ok := find(s)
		if fits = fits || ok; !ok {
			return null
		}
		return found
	})
	if fits || out.open || len(in.shapes) == 0 {
		return out, true
	}
	return unknown, false
}

func (c *checker) key(at grammar.Node, in value, key string) value {
	out, fits := c.search(in, func(s shape) (value, bool) { return c.member(s, key) })
	if !fits {
		var keys []string
		for _, s := range in.shapes {
			keys = append(keys, c.keys(s)...)
		}
		c.refuse(at, choose(key, keys), "%s has no field `%s`", c.describe(in), key)
	}
	return out
}

func (c *checker) member(s shape, key string) (value, bool) {
	switch kind := c.kind(s); {
	case s.record:
		return c.recordField(key), true
	case s.members != nil:
		found, ok := (*s.members)[key]
		return found.or(value{null: !ok}), true
	case kind == daml.TextMap:
		return c.valueOf(s.of.Arg(0), "").or(null), true
	case kind == daml.Variant && key == "tag":
		return one(shape{tagOf: s.of, field: s.field}), true
	case kind == daml.Variant && key == "value":
		var out value
		for _, constructor := range c.library.Fields(s.of) {
			out = out.or(c.valueOf(constructor.Type, s.field))
		}
		return out, true
	case kind == daml.Record:
		for _, field := range c.library.Fields(s.of) {
			if field.Name == key {
				return c.valueOf(field.Type, s.of.String()+"."+key), true
			}
		}
	}
	return value{}, false
}

func (c *checker) keys(s shape) []string {
	switch {
	case s.members != nil:
		return slices.Collect(maps.Keys(*s.members))
	case c.kind(s) == daml.Variant:
		return []string{"tag", "value"}
	case c.kind(s) == daml.Record:
		return c.fieldNames(s.of)
	}
	return nil
}

func (c *checker) fieldNames(t *daml.Type) (names []string) {
	for _, field := range c.library.Fields(t) {
		names = append(names, field.Name)
	}
	return names
}

// items is what `.[]` gives.
func (c *checker) items(s shape) (value, bool) {
	switch kind := c.kind(s); {
	case s.elements != nil:
		return *s.elements, true
	case s.pair != nil:
		return s.pair[0].or(s.pair[1]), true
	case kind == daml.List:
		return c.valueOf(s.of.Arg(0), s.field), true
	case kind == daml.TextMap:
		return c.valueOf(s.of.Arg(0), ""), true
	case kind == daml.GenMap:
		return one(shape{pair: &[2]value{c.valueOf(s.of.Arg(0), ""), c.valueOf(s.of.Arg(1), "")}}), true
	case kind == daml.Record, kind == daml.Variant, kind == daml.Unit, kind == daml.Opaque:
		return unknown, true
	}
	return value{}, false
}

func (c *checker) describe(v value) string {
	const most = 3
	var names []string
	for _, s := range v.shapes {
		switch {
		case s.of != nil:
			names = merged(names, []string{s.of.String()})
		case s.tagOf != nil || s.name != "":
			names = merged(names, []string{"a string"})
		default:
			names = merged(names, []string{"an array"})
		}
	}
	if len(names) > most {
		names = append(names[:most], "the others")
	}
	return strings.Join(names, " or ")
}

// choose suggests the nearest of some names, or lists them if they are few.
func choose(word string, names []string) string {
	const most = 30
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) == 0 || len(names) > most {
		return grammar.DidYouMean(word, names)
	}
	return grammar.ChooseFrom(word, names)
}
