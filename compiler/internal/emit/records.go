package emit

import (
	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/compiler/internal/shape"
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
)

// records reads the window from PQS: what the shape stores, then each field that an expression uses.
func records(x *plan.Index) sql.CTE {
	var union sql.UnionAll
	for _, event := range x.Shape.Store.Evaluated {
		var kept sql.Expr
		if x.Shape.Store.Keep != nil {
			kept = x.Shape.Store.Keep(event)
		}
		union = append(union, x.Shape.Read(event).Select(recordColumns(x, event), sql.Op("AND", kept, notErased(event))))
	}
	return sql.CTE{Name: "records", Comment: "where: " + x.Entry.Where, Query: fenced(union)}
}

func recordColumns(x *plan.Index, event read.Event) []sql.Column {
	columns := recordValues(x.Shape, event)
	if !x.Shape.Reach.OnePerContract {
		columns = append(columns, sql.Column{Value: sql.Cast{Value: read.Column("payload_type"), Type: "text"}, As: "_payload_type"})
	}
	for _, name := range x.Program.Fields {
		field, _ := grammar.FindField(grammar.AllFields(x.Filter.Source), name)
		columns = append(columns, sql.Column{Value: x.Shape.Read(event).Unpacked(field), As: name})
	}
	if x.Program.MayDefer {
		asked := sql.Subquery{Query: sql.Select{Columns: []sql.Column{{Value: shape.Fixed("has_answers", shape.Generation)}}}}
		given := shape.Fixed("answer", shape.Generation, event.Offset(), event.NodeID(), read.Column("contract_id"), read.Column("template_fqn"), sql.String(event))
		columns = append(columns, sql.Column{Value: sql.If(asked, given, nil), As: answer})
	}
	return columns
}

// recordValues returns what a record takes into its document besides the filter's columns. The names are the same for every event.
func recordValues(s *shape.Shape, event read.Event) (columns []sql.Column) {
	for _, column := range s.Reserved {
		if column.Value != nil {
			columns = append(columns, sql.Column{Value: column.Value(event), As: column.Name})
		}
	}
	parties := sql.Postfix{Operand: shape.Fixed("spell_audience", s.Readers(event), read.Column("observers")), Op: `COLLATE "C"`}
	return append(append(columns, s.Store.Carry...), sql.Column{Value: parties, As: shape.Spelling}, sql.Column{Value: sql.String(event), As: "_event_type"})
}

func fenced(union sql.UnionAll) sql.Select {
	query := sql.Select{
		Columns: []sql.Column{{Value: sql.Keyword("*")}},
		From:    []sql.Source{{Of: sql.Subquery{Query: union}, As: "events"}},
	}
	if len(union) == 1 {
		query = union[0].(sql.Select)
	}
	query.Fenced = true
	return query
}

// notErased leaves out the records that were redacted here, whatever PQS still has.
func notErased(event read.Event) sql.Expr {
	if event == read.Committed {
		return nil
	}
	erased := shape.Alias("erased")
	position := sql.IsNull(erased("offset"))
	if event == read.Exercised {
		position = sql.Op("=", sql.List{erased("offset"), erased("node_id")}, sql.List{event.Offset(), event.NodeID()})
	}
	return sql.Prefix{Op: "NOT EXISTS", Operand: sql.Subquery{Query: sql.Select{
		From:  []sql.Source{{Of: object("redactions"), As: "erased"}},
		Where: sql.Op("AND", sql.Op("=", erased("contract_id"), read.Column("contract_id")), position),
	}}}
}
