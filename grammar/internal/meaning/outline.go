package meaning

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cindex-project/cindex/grammar/internal/schema"
)

// kinds is a set of kinds of value.
type kinds uint16

const (
	null kinds = 1 << iota
	boolean
	integer
	literal // a number with a fraction, as the filter spells it
	float   // any other number with a fraction
	text
	instant // the string that time gives
	decimal
	array
	object

	plainNumber = integer | literal | float
	stringy     = text | instant
	container   = array | object
	// amount is what can stand beside a decimal and lose nothing by becoming one.
	amount = null | integer | literal | decimal
)

// Outline is all that a value can be. Nil is that of an expression with no output.
type Outline struct {
	kinds kinds
	// members are those of an object that are known by name. parts is any other, and any element of an array.
	members map[string]*Outline
	parts   *Outline
	// record is set if it can be the record itself, and party if it can be an element of one of its party lists.
	record, party bool
	// nested is set if a decimal can be inside it.
	nested bool
	// beside is what an array was certainly written with next to a decimal, if that is text or a float.
	beside *Outline
	size   int
}

// data is any JSON, and anything may hold decimals too.
var data, anything = endless(0), endless(decimal)

// numeral is a string literal that spells a number.
var numeral = scalar(text)

func endless(also kinds) *Outline {
	o := &Outline{kinds: null | boolean | integer | float | text | container | also, nested: also != 0}
	o.parts = o
	return o
}

func scalar(k kinds) *Outline {
	if k == 0 {
		return nil
	}
	return &Outline{kinds: k}
}

// maxSize is where an outline is given up for a coarse one, since an expression can double it at every step.
const maxSize = 300

func composite(k kinds, members map[string]*Outline, parts *Outline) *Outline {
	o := &Outline{kinds: k, members: members, parts: parts}
	for _, part := range append(slices.Collect(maps.Values(members)), parts) {
		if o.size++; part != nil {
			o.size, o.nested = o.size+part.size, o.nested || part.holds()
		}
	}
	if o.size > maxSize {
		return o.coarse()
	}
	return o
}

func arrayOf(elements *Outline) *Outline { return composite(array, nil, elements) }

var fieldOutlines = map[schema.Kind]*Outline{
	schema.JSON: data, schema.EventID: composite(object, nil, scalar(integer)), schema.PartyList: arrayOf(&Outline{kinds: text, party: true}),
	schema.Integer: scalar(integer), schema.Boolean: scalar(boolean),
}

func recordOf(fields []schema.Field, item *Outline) *Outline {
	o := &Outline{kinds: object, members: map[string]*Outline{}, parts: data, record: true, nested: item.holds(), size: len(fields)}
	for _, field := range fields {
		o.members[field.Name] = join(cmp.Or(fieldOutlines[field.Kind], scalar(text)), scalar(null))
		if field == schema.Item {
			o.members[field.Name] = item
		}
	}
	return o
}

// has reports whether it can be one of some kinds.
func (o *Outline) has(k kinds) bool { return o != nil && o.kinds&k != 0 }

// is reports whether it can be one of some kinds, and nothing else but null.
func (o *Outline) is(k kinds) bool { return o.has(k&^null) && !o.has(^(k | null)) }

// holds reports whether it can be a decimal, or have one inside.
func (o *Outline) holds() bool { return o != nil && (o.has(decimal) || o.nested) }

// isAmount reports whether it is a decimal, or else a number that stands in for one.
func (o *Outline) isAmount() bool { return o.has(decimal) && o.is(amount) }

// isMixed reports whether the filter itself makes it a decimal for some records, and text for others.
func (o *Outline) isMixed() bool { return o.has(decimal) && o.has(stringy) && !o.has(container) }

// listsParties reports whether it is a list that can hold a record's parties.
func (o *Outline) listsParties() bool { return o.is(array) && o.parts != nil && o.parts.party }

func (o *Outline) coarse() *Outline {
	if o.holds() {
		return anything
	}
	return data
}

// only keeps some of its kinds.
func (o *Outline) only(k kinds) *Outline {
	if !o.has(k) {
		return nil
	}
	narrowed := *o
	narrowed.beside = nil
	if narrowed.kinds &= k; !narrowed.has(container) {
		return &Outline{kinds: narrowed.kinds, party: o.party}
	}
	return &narrowed
}

func join(a, b *Outline) *Outline {
	switch {
	case a == nil || a == b:
		return b
	case b == nil:
		return a
	case a == anything || b == anything:
		return anything
	}
	members := map[string]*Outline{}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(a.members)), slices.Collect(maps.Keys(b.members))) {
		if _, done := members[name]; !done {
			members[name] = join(a.only(object).member(name), b.only(object).member(name))
		}
	}
	o := *composite(a.kinds|b.kinds, members, join(a.parts, b.parts))
	o.kinds, o.record, o.party = o.kinds|a.kinds|b.kinds, a.record || b.record, a.party || b.party
	return &o
}

// member is `.name`.
func (o *Outline) member(name string) *Outline {
	if !o.has(object) {
		return o.only(null)
	}
	if known, ok := o.members[name]; ok {
		return join(known, o.only(null))
	}
	if o.parts.has(null) {
		return o.parts
	}
	return join(o.parts, scalar(null))
}

// elements is `.[]`.
func (o *Outline) elements() *Outline {
	if !o.has(container) {
		return nil
	}
	all := o.parts
	for _, name := range slices.Sorted(maps.Keys(o.members)) {
		all = join(all, o.members[name])
	}
	return all
}

// leaves is the elements of `flatten`.
func (o *Outline) leaves() *Outline {
	if !o.has(array) || o.parts == o {
		return o
	}
	return join(o.only(^array), o.parts.leaves())
}

// digits is the outline once a decimal has become its string.
func (o *Outline) digits() *Outline {
	if !o.has(decimal) {
		return o
	}
	return join(o.only(^decimal), scalar(text))
}

// sliced is `.[from:to]`.
func (o *Outline) sliced() *Outline {
	if o.has(stringy | decimal) {
		return join(o.only(array), scalar(text))
	}
	return o.only(array)
}
