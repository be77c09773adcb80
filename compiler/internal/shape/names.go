package shape

import (
	"github.com/cindex-project/cindex/compiler/internal/read"
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// The parameters and variables of the functions that a shape's statements stand in.
var (
	Generation     = sql.Name{"generation_id"}
	FromOffset     = sql.Name{"from_offset"}
	ToOffset       = sql.Name{"to_offset"}
	TransactionIDs = sql.Name{"transaction_ids"}
	KnownNames     = sql.Name{"known_names"}
	StopOffset     = sql.Name{"stop_offset"}
	Added          = sql.Name{"added"}
	Incomplete     = sql.Name{"incomplete_keys"}
	Point          = sql.Name{"point"}
	Endings        = sql.Name{"endings"}
)

// The aliases of a row of the table, and of a document of the window.
const (
	TableAlias    = "t"
	DocumentAlias = "d"
)

// Those rows.
var (
	Stored   = Alias(TableAlias)
	Document = Alias(DocumentAlias)
)

// The queries of a window that a shape reads: its documents, the offset at
// which it stops, and the id of each audience by its spelling.
var (
	Documents = []sql.Source{{Of: sql.Name{"documents"}, As: DocumentAlias}}
	Stop      = sql.Subquery{Query: sql.Command("TABLE stop")}
	audiences = sql.Subquery{Query: sql.Command("TABLE audiences")}
)

// Spelling is the column in which a document has its readers and observers.
const Spelling = "_parties"

const one = sql.Keyword("1")

// Fixed calls a function of the base.
func Fixed(name string, args ...sql.Expr) sql.Expr { return sql.Fn(catalog.Schema+"."+name, args...) }

// Deferred tests whether a document's failure only says that it needs gojq.
func Deferred(failure sql.Expr) sql.Expr { return sql.Op("?", failure, sql.String("deferred")) }

// InGeneration tests whether a row of the table is of the generation that a function was called for.
func InGeneration() sql.Expr { return sql.Op("=", Stored(catalog.GenerationColumn), Generation) }

// packDocument returns the table's columns for a document.
func (s *Shape) packDocument(document Row) []sql.Column {
	return s.Pack(document, Generation, sql.Cast{Value: sql.Op("->>", audiences, document(Spelling)), Type: "bigint"})
}

// transactionKey is the key of an event's transaction in TransactionIDs, which has those of the window.
func transactionKey(event read.Event) sql.Expr { return sql.Cast{Value: event.Ix(), Type: "text"} }

func transactionID(event read.Event) sql.Expr {
	return sql.Op("->>", TransactionIDs, transactionKey(event))
}

// appendRows stores each good document as a new row, with the values of some columns replaced.
// PQS can give any record twice, and squashing and seeding deliver a create again, so one that is there already is passed over.
func (s *Shape) appendRows(good sql.Expr, values map[string]sql.Expr) sql.Insert {
	return sql.Insert{
		Into: s.Table(), Conflict: s.uniqueKey(),
		Query: sql.Select{Columns: s.packDocument(Document.With(values)), From: Documents, Where: good},
		Returning: []sql.Column{
			{Value: sql.Keyword("true"), As: "is_new"}, {Value: Bare("_effective_at")}, {Value: sql.Keyword("NULL::bytea"), As: "incomplete"},
		},
	}
}

func (s *Shape) uniqueKey() []sql.Expr {
	return append(Row(Bare).All(s.TableKey...), Bare(catalog.GenerationColumn))
}

// All returns several of the row's columns.
func (r Row) All(columns ...string) (values []sql.Expr) {
	for _, column := range columns {
		values = append(values, r(column))
	}
	return values
}

// With returns the row with the values of some columns replaced.
func (r Row) With(values map[string]sql.Expr) Row {
	return func(column string) sql.Expr {
		if value, replaced := values[column]; replaced {
			return value
		}
		return r(column)
	}
}

// ScopeList is one of the lists of parties of the transaction's scope. As a subquery, it is parsed once for a statement.
func ScopeList(setting string) sql.Expr {
	return sql.Subquery{Query: sql.Select{Columns: []sql.Column{{Value: Fixed("scope_list", sql.String(setting))}}}}
}

// Every selects all columns of the rows that meet a condition.
func Every(from, where sql.Expr) sql.Select {
	return sql.Select{Columns: []sql.Column{{Value: sql.Keyword("*")}}, From: []sql.Source{{Of: from}}, Where: where}
}
