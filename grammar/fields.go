package grammar

import "github.com/cindex-project/cindex/grammar/internal/schema"

type (
	// Source names the kind of record that a filter reads.
	Source = schema.Source
	// Field is a top-level name of a record, with its Name, its Kind and
	// whether it is Nullable.
	Field = schema.Field
	// FieldKind says what a field holds when it is not null.
	FieldKind = schema.Kind
)

// The sources.
const (
	SourceLifecycle = schema.Lifecycle // one record for each create and each archive
	SourceExercises = schema.Exercises // one record for each exercise of a choice
	SourceActive    = schema.Active    // version 2: the contracts that are live
	SourceCreates   = schema.Creates   // version 2: one record for each create
	SourceArchives  = schema.Archives  // version 2: one record for each archive
)

// The kinds of field.
const (
	FieldJSON      = schema.JSON      // any JSON value
	FieldEventID   = schema.EventID   // {"offset": …, "node_id": …}
	FieldInteger   = schema.Integer   // a number within Int64
	FieldBoolean   = schema.Boolean   // true or false
	FieldString    = schema.String    // a string
	FieldPartyList = schema.PartyList // an array of strings
	FieldTime      = schema.Time      // a UTC string that ends with +00:00
	FieldBytes     = schema.Bytes     // a string of hexadecimal digits after \x
	FieldRange     = schema.Range     // a string such as "[3,7)"
)

// Fields lists the fields of a source's records.
func Fields(source Source) []Field { return schema.Fields(source) }

// LookupField finds a field of a source by name.
func LookupField(source Source, name string) (Field, bool) { return schema.Lookup(source, name) }
