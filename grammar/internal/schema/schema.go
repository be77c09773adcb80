// Package schema lists the sources of records and the fields of each.
package schema

import "slices"

// Source names a kind of record.
type Source string

// The sources.
const (
	Lifecycle    Source = "lifecycle"
	Exercises    Source = "exercises"
	Transactions Source = "transactions"
	// The records of the rest are those of Lifecycle.
	Active   Source = "active"
	Creates  Source = "creates"
	Archives Source = "archives"
)

// Sources lists every source.
func Sources() []Source {
	return []Source{Lifecycle, Exercises, Active, Creates, Archives, Transactions}
}

// records gives the source whose kind of record s has.
func records(s Source) Source {
	if s == Active || s == Creates || s == Archives {
		return Lifecycle
	}
	return s
}

// Version gives the first version of the format that has a source.
func Version(s Source) int {
	if records(s) != s || s == Transactions {
		return 2
	}
	return 1
}

// Kind says what a field holds when it is not null.
type Kind string

// The kinds of field.
const (
	JSON      Kind = "json"
	EventID   Kind = "event id"
	Integer   Kind = "integer"
	Boolean   Kind = "boolean"
	String    Kind = "string"
	PartyList Kind = "party list"
	Time      Kind = "time"
	Bytes     Kind = "bytes"
	Range     Kind = "range"
)

// Field is a top-level name of a record.
type Field struct {
	Name string
	Kind Kind
	// Nullable is false only if no record can hold null here: not a seeded or
	// redacted one, nor an archive or exercise whose create PQS never saw.
	Nullable bool
}

// HasKeys reports whether a `where` may read keys below the field.
func (f Field) HasKeys() bool { return f.Kind == JSON || f.Kind == EventID }

const always, nullable = false, true

var shared = []Field{
	{"event_type", String, always},
	{"offset", Integer, always},
	{"node_id", Integer, always},
	{"contract_id", String, always},
	{"template_fqn", String, always},
	{"package_name", String, always},
	{"package_version", String, always},
	{"package_id", String, always},
	{"redaction_id", String, nullable},
	{"signatories", PartyList, nullable},
	{"observers", PartyList, nullable},
	{"witnesses", PartyList, nullable},
}

// ofTransaction are the fields that version 2 adds to every record. They are looked up only for a filter that names them.
var ofTransaction = []Field{
	{"transaction_id", String, nullable},
	{"workflow_id", String, nullable},
	{"record_time", Time, nullable},
	{"synchronizer_id", String, nullable},
}

// Item is the field that holds a value of `each`.
var Item = Field{"item", JSON, nullable}

var fields = map[Source][]Field{
	Transactions: slices.Concat([]Field{{"offset", Integer, always}, {"effective_at", Time, nullable}, {"paid_traffic_cost", Integer, nullable}}, ofTransaction),
	Lifecycle: slices.Concat(shared, []Field{
		{"payload", JSON, nullable},
		{"payload_type", String, always},
		{"contract_key", JSON, nullable},
		{"contract_key_hash", Bytes, nullable},
		{"metadata", Bytes, nullable},
		{"divulged_only", Boolean, nullable},
		{"creation_package_id", String, nullable},
		{"created_at_offset", Integer, nullable},
		{"created_effective_at", Time, nullable},
		{"create_event_id", EventID, nullable},
		{"created_at_ix", Integer, nullable},
		{"create_event_pk", Integer, nullable},
		{"archived_at_offset", Integer, nullable},
		{"archived_effective_at", Time, nullable},
		{"archive_event_id", EventID, nullable},
		{"archived_at_ix", Integer, nullable},
		{"archive_event_pk", Integer, nullable},
		{"life_ix", Range, nullable},
	}),
	Exercises: slices.Concat(shared, []Field{
		{"choice", String, always},
		{"choice_fqn", String, always},
		{"consuming", Boolean, always},
		{"argument", JSON, nullable},
		{"result", JSON, nullable},
		{"controllers", PartyList, nullable},
		{"exercised_at_offset", Integer, always},
		{"exercised_effective_at", Time, nullable},
		{"exercise_event_id", EventID, always},
		{"exercised_at_ix", Integer, always},
		{"exercise_event_pk", Integer, always},
		{"last_descendant_node_id", Integer, nullable},
	}),
}

// Fields lists the fields that a source's records always have, or nothing for an unknown source.
func Fields(source Source) []Field { return slices.Clone(fields[records(source)]) }

// Readable lists the fields that a filter of some version may name.
func Readable(source Source, version int) []Field {
	if version < 2 || source == Transactions {
		return Fields(source)
	}
	return append(Fields(source), ofTransaction...)
}

// Find finds a field by name.
func Find(among []Field, name string) (Field, bool) {
	if i := slices.IndexFunc(among, func(field Field) bool { return field.Name == name }); i >= 0 {
		return among[i], true
	}
	return Field{}, false
}

// Stored finds a field that PQS's functions give as they stand, in a source that has it.
func Stored(name string) (Field, bool) {
	if field, ok := Find(fields[Lifecycle], name); ok {
		return field, true
	}
	return Find(fields[Exercises], name)
}

// OfTransaction reports whether a field is read from the record's transaction.
func (f Field) OfTransaction() bool {
	return slices.Contains(ofTransaction, f) || f.Name == "paid_traffic_cost"
}
