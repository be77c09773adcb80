package read

import (
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
)

func ofTransaction(column string) sql.Expr { return sql.Name{"x", column} }

// transactions selects from those of the range. A seed has no id, and is none.
func (r Read) transactions(columns ...sql.Column) sql.Expr {
	offset := ofTransaction("offset")
	return sql.Subquery{Query: sql.Select{
		Columns: columns, From: []sql.Source{{Of: sql.Name{"transactions"}, As: "x"}},
		Where: sql.Op("AND", sql.Op(">=", offset, r.From), sql.Op("<=", offset, r.To), sql.NotNull(ofTransaction("transaction_id"))),
	}}
}

// committed gives transactions the columns that every record has.
func (r Read) committed() sql.Expr {
	nobody := sql.Keyword("ARRAY[]::text[]")
	return r.transactions(
		sql.Column{Value: ofTransaction("offset"), As: "committed_at_offset"}, sql.Column{Value: ofTransaction("ix"), As: "committed_at_ix"},
		sql.Column{Value: ofTransaction("effective_at"), As: "committed_effective_at"}, sql.Column{Value: ofTransaction("transaction_id"), As: "contract_id"},
		sql.Column{Value: sql.Cast{Value: sql.String(""), Type: "text"}, As: "template_fqn"}, sql.Column{Value: sql.Keyword("NULL::text"), As: "redaction_id"},
		sql.Column{Value: nobody, As: "signatories"}, sql.Column{Value: nobody, As: "observers"})
}

var transactionTypes = map[grammar.FieldKind]string{grammar.FieldString: "text", grammar.FieldTime: "timestamptz", grammar.FieldInteger: "bigint"}

// ofTransaction looks a field up in an object that is made once for a statement. By way of JSON, it is null in a PQS that lacks it.
func (r Read) ofTransaction(field grammar.Field) sql.Expr {
	value := sql.Op("->", sql.Fn("to_jsonb", sql.Name{"x"}), sql.String(field.Name))
	byNumber := r.transactions(sql.Column{Value: sql.Fn("jsonb_object_agg", ofTransaction("ix"), value)})
	return sql.Cast{Value: sql.Op("->>", byNumber, sql.Cast{Value: r.Event.Ix(), Type: "text"}), Type: transactionTypes[field.Kind]}
}
