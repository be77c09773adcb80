package emit

import (
	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/compiler/internal/shape"
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// fingerprintFunction returns the routine that hashes the source's records of an index's names. It
// reads no payload and applies no where, so it is cheap enough to run over all history again and again.
func fingerprintFunction(x *plan.Index, objects catalog.Objects) sql.Function {
	events := read.Events(x.Filter.Source)
	if x.Shape.Traits.CreatePosition != nil {
		events = []read.Event{read.Created, read.Archived}
	}
	var union sql.UnionAll
	if events[0] == read.Committed {
		// The checkpoints already notice any change of the transactions.
		union, events = sql.UnionAll{sql.Command("SELECT 0::bigint, 0, 0, false WHERE false")}, nil
	}
	for _, event := range events {
		records := x.Shape.Read(event)
		records.Reach.Nothing = false
		union = append(union, records.Every([]sql.Column{
			{Value: event.Offset()},
			{Value: shape.Fixed("record_print", read.Column("contract_id"), read.Column("witnesses"))},
			{Value: liveChange(event)},
			{Value: read.Redacted},
		}, nil))
	}
	return sql.Function{
		Comment: "A hash of each record that " + x.Entry.Name + " reads, and what the record adds to the hash of the live contracts.",
		Name:    object(objects.Fingerprint),
		Parameters: []sql.Definition{
			{Name: shape.FromOffset[0], Type: "bigint"}, {Name: shape.ToOffset[0], Type: "bigint"}, {Name: shape.KnownNames[0], Type: "text[]"},
		},
		Returns: "TABLE (at_offset bigint, print integer, live integer, redacted boolean)",
		Body:    []sql.Step{{Statement: union, Return: true}},
	}
}

func liveChange(event read.Event) sql.Expr {
	if event == read.Exercised {
		return sql.Keyword("0")
	}
	change := shape.Fixed("live_print", read.Column("contract_id"), read.Column("divulged_only"), read.Created.Ix())
	if event == read.Archived {
		return sql.Prefix{Op: "-", Operand: change}
	}
	return change
}
