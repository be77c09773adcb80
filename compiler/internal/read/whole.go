package read

import (
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
)

// Whole returns the query for whole records as JSON text, in position order,
// between the offsets $1 and $2. Where may be nil. For `active` they are the
// creates of the contracts that are still live at PQS's latest offset.
func Whole(source grammar.Source, fields []grammar.Field, where grammar.Node, reach Reach, stays bool) sql.Select {
	var union sql.UnionAll
	var live sql.Expr
	events := Events(source)
	if source == grammar.SourceActive {
		latest := sql.Subquery{Query: sql.Select{Columns: []sql.Column{{Value: sql.Fn("latest_offset")}}}}
		events, live = []Event{Created}, sql.Op("OR", sql.IsNull(Archived.Offset()), sql.Op(">", Archived.Offset(), latest))
	}
	for _, event := range events {
		window := Read{Source: source, Event: event, Where: where, Reach: reach, From: sql.Keyword("$1::bigint"), To: sql.Keyword("$2::bigint"), Stays: stays}
		union = append(union, window.Select([]sql.Column{
			{Value: window.record(fields), As: "record"},
			{Value: event.Offset(), As: "at_offset"},
			{Value: event.sortingNode(), As: "at_node"},
			{Value: sql.Cast{Value: sql.String(event), Type: "text"}, As: "event"},
			{Value: Column("contract_id"), As: "contract_id"},
			{Value: Column("template_fqn"), As: "template_fqn"},
		}, live))
	}
	return sql.Select{
		// PQS can give a record twice.
		DistinctOn: []sql.Expr{sql.Keyword(`at_offset, at_node, event, contract_id COLLATE "C", template_fqn COLLATE "C"`)},
		Columns:    []sql.Column{{Value: sql.Cast{Value: sql.Name{"record"}, Type: "text"}}},
		From:       []sql.Source{{Of: sql.Subquery{Query: union}, As: "events"}},
		// Seeded contracts and interface views share positions. "created" goes before "archived".
		OrderBy: []sql.Expr{sql.Keyword(`at_offset, at_node, event DESC, contract_id COLLATE "C", template_fqn COLLATE "C"`)},
	}
}

func (r Read) record(fields []grammar.Field) sql.Expr {
	var names []string
	for _, field := range fields {
		names = append(names, field.Name)
	}
	return Object(names, func(name string) sql.Expr {
		field, _ := grammar.FindField(fields, name)
		return r.Field(field)
	})
}

// sortingNode keeps an archive behind its create. Pruning can move a create,
// with its old node id, into the transaction that archives it.
func (e Event) sortingNode() sql.Expr {
	if e != Archived {
		return e.NodeID()
	}
	return sql.Fn("greatest", e.NodeID(), sql.If(sql.Op("=", Created.Offset(), e.Offset()), Created.NodeID(), nil))
}
