package derive

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/cindex-project/cindex/compiler/internal/daml"
	"github.com/cindex-project/cindex/compiler/internal/typed"
)

const (
	// maxLevels is how many records deep a value is flattened.
	maxLevels = 6
	// maxParts bounds the columns and records of one filter, so that a row fits in a page.
	maxParts = 250
)

var plainKey = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// root is a field of the record, and the prefix of its columns.
type root struct {
	field, prefix string
	of            *daml.Type
}

type column struct{ name, expression, comment string }

// place is where a value is, and the records around it.
type place struct {
	path, name string
	nullable   bool
	inside     []*daml.Data
}

type flattener struct {
	library       *daml.Library
	levels, parts int
	columns       []column
	taken         map[string]bool
}

// flatten goes as deep as the limits allow.
func flatten(library *daml.Library, roots []root) []column {
	for levels := maxLevels; ; levels-- {
		f := flattener{library: library, levels: levels, taken: map[string]bool{}}
		for _, r := range roots {
			f.value(r.of, place{path: "." + r.field, name: r.prefix})
		}
		if f.parts > maxParts {
			continue
		}
		if len(f.columns) == 0 {
			return []column{{"contract_id", ".contract_id", "It has no fields, and a filter needs a column."}}
		}
		return f.columns
	}
}

func (f *flattener) value(declared *daml.Type, at place) {
	if f.parts++; f.parts > maxParts {
		return
	}
	t, optional := declared, f.library.Kind(declared) == daml.Optional
	if optional {
		t, at.nullable = t.Arg(0), true
	}
	kind, data := f.library.Kind(t), f.library.Definition(t)
	switch empty := kind == daml.Unit || kind == daml.Record && len(data.Fields) == 0; {
	case empty && optional:
		f.add(at.name, at.path+" != null", declared.String())
	case empty:
	case kind == daml.Record && len(at.inside) < f.levels && !slices.Contains(at.inside, data):
		at.inside = append(slices.Clip(at.inside), data)
		for _, field := range f.library.Fields(t) {
			f.value(field.Type, at.below(field.Name))
		}
	case kind == daml.Variant && f.levels > 0:
		f.parts++
		tag, value := at.below("tag"), at.below("value")
		f.add(tag.name, typed.Column(tag.path, daml.Enum, at.nullable), declared.String())
		f.add(value.name, value.path, "The constructor's argument")
	default:
		f.add(at.name, typed.Column(at.path, kind, at.nullable), declared.String())
	}
}

func (p place) below(key string) place {
	if plainKey.MatchString(key) {
		p.path += "." + key
	} else {
		p.path += "[" + strconv.Quote(key) + "]"
	}
	p.name += "_" + key
	return p
}

func (f *flattener) add(name, expression, comment string) {
	f.columns = append(f.columns, column{unique(identifier(cmp.Or(snake(name), "value")), f.taken), expression, comment})
}
