// Package daml reads the types of Daml-LF 2 packages from DAR files. It keeps
// what decides the shape of ledger data, and skips all code.
package daml

// Archive is a DAR: its main package, and every package in it.
type Archive struct {
	Main     *Package
	Packages []*Package
}

// Package is one DALF.
type Package struct {
	ID, Name, Version string
	// LF is the language's version, such as "2.1".
	LF      string
	Modules []string
	// Entities are the templates and interfaces.
	Entities []*Entity
	// Data are the serializable types, by Module:Name.
	Data map[string]*Data
}

// Ref names a definition by its package's id and Module:Name.
type Ref struct{ Package, Name string }

// Entity is a template or an interface.
type Entity struct {
	// Name is package:Module:Entity, as in a record's template_fqn.
	Name      string
	Interface bool
	// Payload is a template's record, or an interface's view.
	Payload *Type
	// Key is nil without a contract key.
	Key        *Type
	Choices    []Choice
	Implements []Ref
}

// Choice is one choice of an entity.
type Choice struct {
	Name             string
	Consuming        bool
	Argument, Result *Type
}

// Data is a definition of kind Record, Variant or Enum.
type Data struct {
	Kind       Kind
	Parameters []string
	// Fields are a record's fields, or the constructors. Those of an enum have no Type.
	Fields []Field
}

// Field is a field or a constructor.
type Field struct {
	Name string
	Type *Type
}
