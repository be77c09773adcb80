package typed

import (
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/daml"
)

// maxShapes bounds a value. One with more is unknown.
const maxShapes = 512

// value is all that an expression can give. The zero value is no output at all.
type value struct {
	shapes []shape
	// open is set when it can also be something unknown, and null when it can be null.
	open, null bool
	// optional are the Optional fields that can make it null.
	optional []string
}

// shape is one thing that a value can be. Besides field, one member is set.
type shape struct {
	// of is the JSON of a Daml type, which is never an Optional.
	of *daml.Type
	// tagOf is the tag of a variant.
	tagOf *daml.Type
	// record is the filter's input, and name is one of its fields that hold names.
	record bool
	name   string
	// elements, pair and members are arrays and objects that have no Daml type.
	elements *value
	pair     *[2]value
	members  *map[string]value

	// field is the last record field on the way here, for messages. It is empty below a map's key.
	field string
}

var (
	unknown = value{open: true}
	null    = value{null: true}
)

func one(s shape) value { return value{shapes: []shape{s}} }

func arrayOf(elements value) value { return one(shape{elements: &elements}) }

func (v value) or(other value) value {
	out := value{shapes: merged(v.shapes, other.shapes), open: v.open || other.open, null: v.null || other.null, optional: merged(v.optional, other.optional)}
	if len(out.shapes) > maxShapes || len(out.optional) > maxShapes {
		return unknown
	}
	return out
}

func merged[T comparable](a, b []T) []T {
	out := slices.Clip(a)
	for _, item := range b {
		if !slices.Contains(a, item) {
			out = append(out, item)
		}
	}
	return out
}

func (v value) notNull() value { return value{shapes: v.shapes, open: v.open} }

// valueOf is the JSON of a type.
func (c *checker) valueOf(t *daml.Type, field string) value {
	switch c.library.Kind(t) {
	case daml.Opaque:
		return unknown
	case daml.Optional:
		if c.library.Kind(t.Arg(0)) == daml.Optional {
			return unknown // Writers disagree on how to spell these.
		}
		out := c.valueOf(t.Arg(0), field).or(null)
		if field != "" {
			out.optional = []string{field}
		}
		return out
	}
	return one(shape{of: t, field: field})
}

// kind is the Daml kind of a shape, or Opaque.
func (c *checker) kind(s shape) daml.Kind {
	switch {
	case s.of != nil:
		return c.library.Kind(s.of)
	case s.tagOf != nil:
		return daml.Enum
	}
	return daml.Opaque
}

// each gathers what next gives for every shape of v.
func (c *checker) each(v value, next func(shape) value) value {
	out := value{open: v.open}
	for _, s := range v.shapes {
		if c.work += 1 + len(out.shapes); c.work > maxWork {
			return unknown
		}
		out = out.or(next(s))
	}
	return out
}
