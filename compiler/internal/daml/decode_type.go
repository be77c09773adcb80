package daml

import (
	"cmp"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

var builtins = map[uint64]Kind{
	0: Unit, 1: Bool, 2: Int64, 3: Date, 4: Timestamp, 5: Numeric, 6: Party, 7: Text,
	8: ContractID, 9: Optional, 10: List, 11: GenMap, 19: TextMap,
}

// nesting is where a type is read: how deep, and below which interned type, since one may refer only to earlier ones.
type nesting struct {
	depth int
	below uint64
}

func (d *decoder) typeOf(message []byte) *Type {
	return d.nested(message, nesting{below: uint64(len(d.interned))})
}

func (d *decoder) nested(message []byte, at nesting) *Type {
	// A level of a type can take a step through the table, and one for each application.
	if at.depth++; at.depth > 3*maxTypeDepth {
		d.tooDeep()
	}
	for field := range d.fields(message) {
		switch body := field.bytes; field.tag {
		case 1:
			return d.apply(&Type{kind: variable, ref: Ref{Name: d.name(d.get(body, 3).integer)}}, d.all(body, 2), at)
		case 2:
			return d.apply(&Type{kind: named, ref: d.ref(d.get(body, 1).bytes)}, d.all(body, 2), at)
		case 3:
			return d.apply(&Type{kind: cmp.Or(builtins[d.get(body, 1).integer], Opaque)}, d.all(body, 2), at)
		case 6:
			return d.apply(&Type{kind: natural, ref: Ref{Name: strconv.FormatInt(protowire.DecodeZigZag(field.integer), 10)}}, nil, at)
		case 8:
			return d.internedType(field.integer, at)
		case 9:
			return d.apply(d.nested(d.get(body, 1).bytes, at), [][]byte{d.get(body, 2).bytes}, at)
		}
	}
	return opaque
}

func (d *decoder) internedType(index uint64, at nesting) *Type {
	if index >= at.below {
		d.fail("it is damaged: interned type %d is used before it is defined", index)
		return opaque
	}
	if d.types[index] == nil {
		d.types[index] = d.nested(d.interned[index], nesting{at.depth, index})
	}
	return d.types[index]
}

// apply gives head more arguments.
func (d *decoder) apply(head *Type, arguments [][]byte, at nesting) *Type {
	d.spend(1 + len(head.args))
	t := &Type{kind: head.kind, ref: head.ref, args: slices.Clone(head.args), size: max(head.size, 1), depth: max(head.depth, 1)}
	for _, argument := range arguments {
		arg := d.nested(argument, at)
		t.args, t.size, t.depth = append(t.args, arg), t.size+arg.size, max(t.depth, arg.depth+1)
		if t.size > maxTypeSize {
			d.fail("a type expands past the limit of %d parts", maxTypeSize)
			return opaque
		}
	}
	if t.depth > maxTypeDepth {
		d.tooDeep()
	}
	return t
}

func (d *decoder) tooDeep() { d.fail("a type is nested deeper than the limit of %d", maxTypeDepth) }
