package emit

import (
	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/compiler/internal/scan"
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
)

// Reads lists what an index reads from PQS in each window.
func Reads(x *plan.Index) []scan.Read {
	var reads []scan.Read
	for _, event := range scan.Events(x.Filter.Source) {
		reads = append(reads, scan.Read{
			Source: x.Filter.Source, Event: event, Where: x.Filter.Where.Tree, Reach: x.Reach,
			From: fromOffset, To: toOffset, Known: knownNames,
		})
	}
	return reads
}

// records reads the window from PQS: the reserved columns, then each field that an expression uses.
func records(x *plan.Index) sql.CTE {
	var union sql.UnionAll
	for _, read := range Reads(x) {
		if x.HidesArchived() && read.Event == scan.Archived {
			continue // markArchives reads those.
		}
		columns := append(reservedValues(x, read.Event), carriedValues(x)...)
		columns = append(columns, sql.Column{Value: sql.String(read.Event), As: "_event_type"})
		if !x.Reach.OnePerContract {
			columns = append(columns, sql.Column{Value: sql.Cast{Value: scan.Column("payload_type"), Type: "text"}, As: "_payload_type"})
		}
		for _, name := range x.Program.Fields {
			field, _ := grammar.LookupField(x.Filter.Source, name)
			columns = append(columns, sql.Column{Value: read.Event.Unpacked(field), As: name})
		}
		union = append(union, read.Select(columns, sql.Op("AND", notCarried(x, read.Event), notErased(read.Event))))
	}
	return sql.CTE{Name: "records", Comment: "where: " + x.Entry.Where, Query: fenced(union)}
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

// reservedValues returns the value of each reserved column, in their order.
func reservedValues(x *plan.Index, event scan.Event) []sql.Column {
	var archivedAt sql.Expr = sql.Cast{Value: sql.Keyword("NULL"), Type: "bigint"}
	if event == scan.Archived {
		archivedAt = event.Offset()
	}
	values := map[string]sql.Expr{
		"_offset":                 event.Offset(),
		"_node_id":                event.NodeID(),
		"_effective_at":           event.EffectiveAt(),
		"_transaction_id":         transactionID(event),
		"_contract_id":            sql.Postfix{Operand: scan.Column("contract_id"), Op: `COLLATE "C"`},
		"_template_fqn":           sql.Postfix{Operand: scan.Column("template_fqn"), Op: `COLLATE "C"`},
		"_readers":                readers(event),
		"_observers":              sql.Fn("coalesce", scan.Column("observers"), sql.String("{}")),
		"_archived_at_offset":     archivedAt,
		"_divulged_only":          sql.Fn("coalesce", scan.Column("divulged_only"), sql.Keyword("false")),
		"_created_at_offset":      scan.Created.Offset(),
		"_created_node_id":        scan.Created.NodeID(),
		"_created_effective_at":   scan.Created.EffectiveAt(),
		"_created_transaction_id": transactionID(scan.Created),
	}
	var columns []sql.Column
	for _, column := range reserved(x) {
		columns = append(columns, sql.Column{Value: values[column.Name], As: column.Name})
	}
	return columns
}

// transactionKey is the key of an event's transaction in transactionIDs, which has those of the window.
func transactionKey(event scan.Event) sql.Expr { return sql.Cast{Value: event.Ix(), Type: "text"} }

func transactionID(event scan.Event) sql.Expr {
	return sql.Op("->>", transactionIDs, transactionKey(event))
}

// readers returns who may see a record. A contract's observers see an exercise only if it is consuming.
func readers(event scan.Event) sql.Expr {
	if event != scan.Exercised {
		return sortedSet(sql.Op("||", scan.Column("signatories"), scan.Column("observers")))
	}
	parties := sql.Op("||", scan.Column("witnesses"), scan.Column("controllers"), scan.Column("signatories"),
		sql.If(scan.Column("consuming"), scan.Column("observers"), nil))
	// Often one party is all of them, and that needs no sort.
	first := sql.Postfix{Operand: scan.Column("controllers"), Op: "[1:1]"}
	return sql.If(sql.Op("<@", parties, first), first, sortedSet(parties))
}

func sortedSet(parties sql.Expr) sql.Expr {
	return sql.Prefix{Op: "ARRAY", Operand: sql.Subquery{Query: sql.Select{
		Columns: []sql.Column{{Value: sql.Prefix{Op: "DISTINCT", Operand: sql.Keyword(`party COLLATE "C"`)}}},
		From:    []sql.Source{{Of: sql.Fn("unnest", parties), As: "party"}},
		OrderBy: []sql.Expr{sql.Keyword("1")},
	}}}
}

// notErased leaves out the records that were redacted here, whatever PQS still has.
func notErased(event scan.Event) sql.Expr {
	erased := func(column string) sql.Expr { return sql.Name{"erased", column} }
	position := sql.IsNull(erased("offset"))
	if event == scan.Exercised {
		position = sql.Op("=", sql.List{erased("offset"), erased("node_id")}, sql.List{event.Offset(), event.NodeID()})
	}
	return sql.Prefix{Op: "NOT EXISTS", Operand: sql.Subquery{Query: sql.Select{
		From:  []sql.Source{{Of: sql.Name{internal, "redactions"}, As: "erased"}},
		Where: sql.Op("AND", sql.Op("=", erased("contract_id"), scan.Column("contract_id")), position),
	}}}
}
