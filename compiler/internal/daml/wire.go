package daml

import (
	"fmt"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// decoder reads one package. After its first error every message reads as empty.
type decoder struct {
	err error
	// items is what is left of maxItems.
	items int

	id                        string
	strings, dotted, interned [][]byte
	imports                   [][]byte
	names, dottedNames        map[uint64]string
	types                     map[uint64]*Type
}

func (d *decoder) fail(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf(format, args...)
	}
}

func (d *decoder) spend(items int) {
	if d.items -= items; d.items < 0 {
		d.fail("the DAR has more than the limit of %d names, definitions and types", maxItems)
	}
}

// wireField is a number or a run of bytes. Its zero value is what protobuf leaves unwritten.
type wireField struct {
	tag     protowire.Number
	integer uint64
	bytes   []byte
}

func (d *decoder) fields(message []byte) iter.Seq[wireField] {
	return func(yield func(wireField) bool) {
		for rest := message; len(rest) > 0 && d.err == nil; {
			field, n := consume(rest)
			if n < 0 {
				d.fail("it is not Daml-LF: %w", protowire.ParseError(n))
				return
			}
			if rest = rest[n:]; !yield(field) {
				return
			}
		}
	}
}

func consume(data []byte) (field wireField, length int) {
	tag, kind, head := protowire.ConsumeTag(data)
	if head < 0 {
		return field, head
	}
	field.tag = tag
	switch kind {
	case protowire.VarintType:
		field.integer, length = protowire.ConsumeVarint(data[head:])
	case protowire.BytesType:
		field.bytes, length = protowire.ConsumeBytes(data[head:])
	default:
		length = protowire.ConsumeFieldValue(tag, kind, data[head:])
	}
	if length < 0 {
		return field, length
	}
	return field, head + length
}

// get follows a path of single fields.
func (d *decoder) get(message []byte, path ...protowire.Number) (found wireField) {
	for _, tag := range path {
		found = wireField{}
		for field := range d.fields(message) {
			if field.tag == tag {
				found = field
			}
		}
		message = found.bytes
	}
	return found
}

// all returns a repeated field of messages or strings.
func (d *decoder) all(message []byte, tag protowire.Number) (found [][]byte) {
	for field := range d.fields(message) {
		if field.tag == tag {
			d.spend(1)
			found = append(found, field.bytes)
		}
	}
	return found
}

// integers returns a repeated field of numbers, packed or not.
func (d *decoder) integers(message []byte, tag protowire.Number) (found []uint64) {
	for field := range d.fields(message) {
		if field.tag != tag {
			continue
		}
		if field.bytes == nil {
			d.spend(1)
			found = append(found, field.integer)
		}
		for rest := field.bytes; len(rest) > 0 && d.err == nil; {
			value, n := protowire.ConsumeVarint(rest)
			if n < 0 {
				d.fail("it is not Daml-LF: %w", protowire.ParseError(n))
				break
			}
			d.spend(1)
			found, rest = append(found, value), rest[n:]
		}
	}
	return found
}
