package shape

import (
	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// An event is one row that never changes: a create, an archive or an exercise.
func init() {
	shapes[grammar.SourceCreates] = creates
	shapes[grammar.SourceArchives] = archives
	shapes[grammar.SourceExercises] = exercises
}

func (s *Shape) holdEvents(event read.Event) {
	s.Reserved = s.recordColumns()
	s.Traits.Position = s.storedNames(position...)
	s.Store = Store{Evaluated: []read.Event{event}, Insert: func(good sql.Expr) sql.Insert { return s.appendRows(good, nil) }}
	s.Events = map[catalog.Event]func(Row) Version{catalog.Event(event): nil}
	s.AsOf = func(row Row, offset sql.Expr) Version { return Version{Where: sql.Op("<=", row("_offset"), offset)} }
}

func creates(s *Shape) {
	s.holdEvents(read.Created)
	s.keyByContract()
	s.Traits.CreatePosition = s.Traits.Position
	// Squashing and seeding deliver the creates of live contracts again. A stored row keeps its create out, but
	// an expired one cannot, and a rollup's base would count it twice. Its event id, or a note of its moves, says where it was.
	s.Store.Keep = func(read.Event) sql.Expr {
		expired := sql.Subquery{Query: sql.Select{
			Columns: []sql.Column{{Value: sql.Name{"expired", "through"}}},
			From:    []sql.Source{{Of: sql.Name{catalog.Schema, "expiries"}, As: "expired"}},
			Where:   sql.Op("=", sql.Name{"expired", "generation"}, Generation),
		}}
		created := sql.Field{Of: read.Column("create_event_id"), Name: "offset"}
		anyMoved := sql.Prefix{Op: "EXISTS", Operand: sql.Subquery{Query: sql.Select{Columns: []sql.Column{{Value: sql.Name{"since"}}}, From: []sql.Source{{Of: sql.Name{catalog.Schema, "travellers"}}}}}}
		moved := sql.If(anyMoved, Fixed("expired_earlier", Generation, read.Column("contract_id"), created), nil)
		return sql.Postfix{Operand: sql.Op("OR", sql.Op("<=", created, expired), moved), Op: "IS NOT TRUE"}
	}
}

func archives(s *Shape) {
	s.holdEvents(read.Archived)
	s.keyByContract()
	s.Traits.StoresArchives = true
}

func exercises(s *Shape) {
	s.holdEvents(read.Exercised)
	key := []string{"_offset", "_node_id"}
	s.Traits.Records, s.Traits.Key, s.Traits.Order, s.TableKey, s.TableOrder = "exercises", key, key, key, key
	s.Redacted = func(row, redaction Row) sql.Expr {
		return sql.Op("=", sql.List{row("_offset"), row("_node_id"), row("_contract_id")},
			sql.List{redaction("offset"), redaction("node_id"), redaction("contract_id")})
	}
}
