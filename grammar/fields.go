package grammar

import (
	"slices"

	"github.com/cindex-project/cindex/grammar/internal/schema"
)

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
	SourceLifecycle    = schema.Lifecycle    // one record for each create and each archive
	SourceExercises    = schema.Exercises    // one record for each exercise of a choice
	SourceActive       = schema.Active       // version 2: the contracts that are live
	SourceCreates      = schema.Creates      // version 2: one record for each create
	SourceArchives     = schema.Archives     // version 2: one record for each archive
	SourceTransactions = schema.Transactions // version 2: one record for each transaction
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

// ItemField is the name of the field that holds a value of `each`.
const ItemField = "item"

// Fields lists the fields that a source's records always have.
func Fields(source Source) []Field { return schema.Fields(source) }

// AllFields adds those of the record's transaction, which version 2 may name.
func AllFields(source Source) []Field { return schema.Readable(source, latestVersion) }

// FindField finds a field by name.
func FindField(among []Field, name string) (Field, bool) { return schema.Find(among, name) }

// Fields lists the fields of the records that the filter reads. Those of the transaction are there only if it names them.
func (f *Filter) Fields() []Field {
	var named []string
	for _, expression := range f.expressions() {
		named = append(named, expression.meaning().Fields...)
	}
	always := len(schema.Fields(f.Source))
	fields := schema.Readable(f.Source, f.Version)
	return append(fields[:always], slices.DeleteFunc(fields[always:], func(field Field) bool { return !slices.Contains(named, field.Name) })...)
}

// Readable lists the fields that the expression may name.
func (e Expression) Readable() []Field { return e.context.Fields }
