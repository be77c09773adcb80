package daml

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Library is the packages of some DARs, in which references can be followed.
type Library struct {
	byID map[string]*Package
	// entities holds each version of an entity.
	entities map[string][]*Entity
	names    map[string]bool
}

// NewLibrary offers the entities of every version of each package.
func NewLibrary(archives ...*Archive) *Library {
	l := &Library{byID: map[string]*Package{}, entities: map[string][]*Entity{}, names: map[string]bool{}}
	for _, archive := range archives {
		for _, p := range archive.Packages {
			if l.byID[p.ID] == nil {
				l.byID[p.ID] = p
				l.offer(p)
			}
		}
	}
	return l
}

// Newest offers the entities of one version of each package: the main one, or else the highest.
func Newest(archive *Archive) *Library {
	l, newest := NewLibrary(), map[string]*Package{}
	for _, p := range archive.Packages {
		l.byID[p.ID] = p
		if other := newest[p.Name]; other == nil || slices.Compare(segments(p.Version), segments(other.Version)) > 0 {
			newest[p.Name] = p
		}
	}
	newest[archive.Main.Name] = archive.Main
	for _, p := range newest {
		l.offer(p)
	}
	return l
}

func segments(version string) (numbers []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part) // A malformed segment sorts first.
		numbers = append(numbers, n)
	}
	return numbers
}

func (l *Library) offer(p *Package) {
	l.names[p.Name] = true
	for _, entity := range p.Entities {
		l.entities[entity.Name] = append(l.entities[entity.Name], entity)
	}
}

// Covers reports whether the package of a full name is here.
func (l *Library) Covers(name string) bool {
	packageName, _, _ := strings.Cut(name, ":")
	return l.names[packageName]
}

// Entities returns each version of a template or interface.
func (l *Library) Entities(name string) []*Entity { return l.entities[name] }

// Names lists the full names of all templates and interfaces.
func (l *Library) Names() []string { return slices.Sorted(maps.Keys(l.entities)) }

// FullName returns package:Module:Name, with the package's id if the package is not here.
func (l *Library) FullName(ref Ref) string {
	if p := l.byID[ref.Package]; p != nil {
		return p.Name + ":" + ref.Name
	}
	return ref.Package + ":" + ref.Name
}

// Definition returns the data type that t names, or nil.
func (l *Library) Definition(t *Type) *Data {
	if p := l.byID[t.ref.Package]; p != nil && t.kind == named {
		return p.Data[t.ref.Name]
	}
	return nil
}

// Kind says what t is.
func (l *Library) Kind(t *Type) Kind {
	if data := l.Definition(t); data != nil {
		return data.Kind
	}
	if t.kind == named || t.kind == variable || t.kind == natural {
		return Opaque
	}
	return t.kind
}

// Fields returns the fields or constructors of t, with its arguments filled in.
// It opens one level only, so a recursive type costs no more than another.
func (l *Library) Fields(t *Type) []Field {
	data := l.Definition(t)
	if data == nil {
		return nil
	}
	if len(data.Parameters) == 0 || data.Kind == Enum {
		return data.Fields
	}
	bound, done := map[string]*Type{}, map[*Type]*Type{}
	for i, name := range data.Parameters {
		bound[name] = t.Arg(i)
	}
	fields := slices.Clone(data.Fields)
	for i := range fields {
		fields[i].Type = fields[i].Type.substitute(bound, done)
	}
	return fields
}
