package daml

import (
	"regexp"
	"strings"
)

// plainName is wide enough for identifiers, versions and package names. It keeps
// quotes and control characters out of the files and messages that repeat a name.
var plainName = regexp.MustCompile(`^[A-Za-z0-9_$.-]+$`)

func (d *decoder) entry(table [][]byte, index uint64, what string) []byte {
	if index >= uint64(len(table)) {
		d.fail("it is damaged: it refers to %s %d, and has %d", what, index, len(table))
		return nil
	}
	return table[index]
}

func (d *decoder) plain(name []byte) string {
	if len(name) > maxNameBytes {
		d.fail("a name is longer than the limit of %d bytes", maxNameBytes)
		return ""
	}
	if !plainName.Match(name) {
		d.fail("it is damaged: %q is not a name in Daml-LF", name)
	}
	return string(name)
}

func (d *decoder) name(index uint64) string {
	if d.names[index] == "" {
		d.names[index] = d.plain(d.entry(d.strings, index, "string"))
	}
	return d.names[index]
}

func (d *decoder) dottedName(index uint64) string {
	if d.dottedNames[index] == "" {
		var joined []byte
		for _, segment := range d.integers(d.entry(d.dotted, index, "dotted name"), 1) {
			if len(joined) <= maxNameBytes+1 {
				joined = append(append(joined, d.name(segment)...), '.')
			}
		}
		d.dottedNames[index] = d.plain(joined[:max(0, len(joined)-1)])
	}
	return d.dottedNames[index]
}

// qualified joins names with colons. Long ones count as several items, which bounds their memory.
func (d *decoder) qualified(parts ...string) string {
	const bytesPerItem = 64
	name := strings.Join(parts, ":")
	d.spend(len(name) / bytesPerItem)
	return name
}

// ref reads a TypeConId.
func (d *decoder) ref(message []byte) Ref {
	module := d.get(message, 1).bytes
	ref := Ref{Package: d.id, Name: d.qualified(d.dottedName(d.get(module, 2).integer), d.dottedName(d.get(message, 2).integer))}
	for field := range d.fields(d.get(module, 1).bytes) {
		switch field.tag {
		case 3:
			ref.Package = d.name(field.integer)
		case 4:
			ref.Package = d.plain(d.entry(d.imports, field.integer, "import"))
		}
	}
	return ref
}
