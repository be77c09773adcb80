package daml

import "strings"

// Kind says what a type is. That of a builtin is its name in Daml.
type Kind string

// The kinds. Opaque is whatever no ledger value can have, or no package at hand defines.
const (
	Unit       Kind = "Unit"
	Bool       Kind = "Bool"
	Int64      Kind = "Int64"
	Date       Kind = "Date"
	Timestamp  Kind = "Timestamp"
	Numeric    Kind = "Numeric"
	Party      Kind = "Party"
	Text       Kind = "Text"
	ContractID Kind = "ContractId"
	Optional   Kind = "Optional"
	List       Kind = "List"
	GenMap     Kind = "GenMap"
	TextMap    Kind = "TextMap"
	Record     Kind = "record"
	Variant    Kind = "variant"
	Enum       Kind = "enum"
	Opaque     Kind = "unknown"

	named    Kind = "named"
	variable Kind = "variable"
	natural  Kind = "natural"
)

// Type is a head and its arguments. Types share their parts, and never change.
type Type struct {
	kind Kind
	// ref is the definition, or in Name the variable or the number.
	ref  Ref
	args []*Type
	// size and depth are those of the type written out, as read from a package.
	size, depth int
}

var opaque = &Type{kind: Opaque, size: 1, depth: 1}

// Arg returns an argument of a builtin, or an Opaque type if there are too few.
func (t *Type) Arg(i int) *Type {
	if i < len(t.args) {
		return t.args[i]
	}
	return opaque
}

// String spells the type as Daml does, down to a few levels.
func (t *Type) String() string {
	const levels = 4
	return t.spell(levels)
}

func (t *Type) spell(levels int) string {
	const mostArguments = 4
	words := []string{string(t.kind)}
	if t.ref.Name != "" {
		words[0] = t.ref.Name
	}
	for i, arg := range t.args {
		if levels == 0 || i == mostArguments {
			words = append(words, "…")
			break
		}
		word := arg.spell(levels - 1)
		if len(arg.args) > 0 {
			word = "(" + word + ")"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// substitute replaces variables. done keeps shared parts shared.
func (t *Type) substitute(bound map[string]*Type, done map[*Type]*Type) *Type {
	if value := bound[t.ref.Name]; t.kind == variable && value != nil && len(t.args) == 0 {
		return value
	}
	if len(t.args) == 0 || len(bound) == 0 {
		return t
	}
	if done[t] == nil {
		out := &Type{kind: t.kind, ref: t.ref}
		for _, arg := range t.args {
			out.args = append(out.args, arg.substitute(bound, done))
		}
		done[t] = out
	}
	return done[t]
}
