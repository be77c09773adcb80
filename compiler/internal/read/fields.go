// Package read writes the part of a query that reads PQS: which of its functions
// to call with which names, each record field as SQL, and the SQL stage of `where`.
package read

import (
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
)

// Event is a kind of record. Its value is the record's event_type.
type Event string

// The events.
const (
	Created   Event = "created"
	Archived  Event = "archived"
	Exercised Event = "exercised"
	// Committed is a transaction. It is read as a record whose contract_id is the transaction's id, and that nobody may read.
	Committed Event = "committed"
)

// row is the alias of PQS's row.
const row = "e"

// Events lists the kinds of record that a source is made of.
func Events(source grammar.Source) []Event {
	switch source {
	case grammar.SourceExercises:
		return []Event{Exercised}
	case grammar.SourceTransactions:
		return []Event{Committed}
	case grammar.SourceCreates:
		return []Event{Created}
	case grammar.SourceArchives:
		return []Event{Archived}
	}
	return []Event{Created, Archived}
}

// Column returns a column of PQS's row.
func Column(name string) sql.Expr { return sql.Name{row, name} }

// Function names the PQS function that returns these records.
func (e Event) Function() string {
	return map[Event]string{Created: "creates", Archived: "archives", Exercised: "exercises", Committed: "transactions"}[e]
}

// Offset returns the offset of the event's transaction.
func (e Event) Offset() sql.Expr { return Column(string(e) + "_at_offset") }

// Ix returns PQS's number for the event's transaction.
func (e Event) Ix() sql.Expr { return Column(string(e) + "_at_ix") }

// EffectiveAt returns the time of the event's transaction.
func (e Event) EffectiveAt() sql.Expr { return Column(string(e) + "_effective_at") }

// NodeID returns the event's node in its transaction.
func (e Event) NodeID() sql.Expr {
	if e == Committed {
		return sql.Cast{Value: sql.Keyword("0"), Type: "integer"}
	}
	return sql.Field{Of: Column(string(e[:len(e)-1]) + "_event_id"), Name: "node_id"}
}

// Field returns a field of the record in the SQL type that lowering expects of its kind.
func (r Read) Field(field grammar.Field) sql.Expr {
	if field.OfTransaction() {
		return r.ofTransaction(field)
	}
	return r.Event.field(field)
}

func (e Event) field(field grammar.Field) sql.Expr {
	switch field.Name {
	case "event_type":
		return sql.Cast{Value: sql.String(e), Type: "text"}
	case "offset":
		return e.Offset()
	case "effective_at":
		return e.EffectiveAt()
	case "node_id":
		return sql.Cast{Value: e.NodeID(), Type: "bigint"}
	case "last_descendant_node_id":
		return sql.Cast{Value: Column(field.Name), Type: "bigint"}
	case "payload_type", "life_ix":
		return sql.Cast{Value: Column(field.Name), Type: "text"}
	case "metadata":
		return sql.Op("||", sql.String(`\x`), sql.Fn("encode", Column(field.Name), sql.String("hex")))
	case "creation_package_id", "contract_key_hash":
		// PQS 3.4 lacks these columns, and naming one would fail there.
		return sql.Op("->>", sql.Fn("to_jsonb", sql.Name{row}), sql.String(field.Name))
	}
	if field.Kind == grammar.FieldEventID {
		return sql.Fn("to_jsonb", Column(field.Name))
	}
	return Column(field.Name)
}

// Unpacked is Field, with a JSON value fetched and decompressed once. Left
// packed, it would be fetched again for each path into it.
func (r Read) Unpacked(field grammar.Field) sql.Expr {
	if field.Kind == grammar.FieldJSON {
		return sql.Op("#>", r.Field(field), sql.String("{}"))
	}
	return r.Field(field)
}

// Object returns the JSON object of some fields, each read by value.
func Object(fields []string, value func(name string) sql.Expr) sql.Expr {
	var pairs []sql.Expr
	for _, name := range fields {
		pairs = append(pairs, sql.String(name), value(name))
	}
	return sql.Fn("jsonb_build_object", pairs...)
}

// Settings fix how PostgreSQL spells the values of a record, whatever the session's own are.
func Settings() []string {
	return []string{"TimeZone = 'UTC'", "bytea_output = 'hex'", "extra_float_digits = 1"}
}

// Readers returns who may see a record, perhaps with repeats. A contract's observers see an exercise only if it is consuming.
func (e Event) Readers() sql.Expr {
	if e != Exercised {
		return sql.Op("||", Column("signatories"), Column("observers"))
	}
	parties := sql.Op("||", Column("witnesses"), Column("controllers"), Column("signatories"), sql.If(Column("consuming"), Column("observers"), nil))
	// Often one party is all of them, and it is cheaper to see that than to spell them all out.
	first := sql.Postfix{Operand: Column("controllers"), Op: "[1:1]"}
	return sql.If(sql.Op("<@", parties, first), first, parties)
}
