// Package schema lists the sources of records and the fields of each.
package schema

import "slices"

// Source names a kind of record.
type Source string

// The sources.
const (
	Lifecycle Source = "lifecycle"
	Exercises Source = "exercises"
	// The records of the rest are those of Lifecycle.
	Active   Source = "active"
	Creates  Source = "creates"
	Archives Source = "archives"
)

// Sources lists every source.
func Sources() []Source { return []Source{Lifecycle, Exercises, Active, Creates, Archives} }

// records gives the source whose kind of record s has.
func records(s Source) Source {
	if s == Active || s == Creates || s == Archives {
		return Lifecycle
	}
	return s
}

// Version gives the first version of the format that has a source.
func Version(s Source) int {
	if records(s) != s {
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

var fields = map[Source][]Field{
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

// Fields lists the fields of a source, or nothing for an unknown one.
func Fields(source Source) []Field { return slices.Clone(fields[records(source)]) }

// Lookup finds a field of a source by name.
func Lookup(source Source, name string) (Field, bool) {
	for _, field := range fields[records(source)] {
		if field.Name == name {
			return field, true
		}
	}
	return Field{}, false
}
