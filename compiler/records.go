package compiler

import (
	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

// RecordQuery reads a source's records from PQS, with no migration installed.
type RecordQuery struct {
	// Names are the full template or choice names to ask PQS for. Nil means all.
	Names []string
	// Warnings are about names in `where` that no record can have.
	Warnings grammar.Diagnostics

	source  grammar.Source
	fields  []grammar.Field
	where   grammar.Node
	nothing bool
}

// Records plans the reading of the records that pass the SQL stage of where,
// or of every record when where is nil. Redacted records are left out. For
// `active` they are the creates of the contracts that are still live. Bind the
// filter first, or the SQL needs a jsonb object named parameters in scope.
func Records(source grammar.Source, fields []grammar.Field, where *grammar.Expression) RecordQuery {
	if where == nil {
		return RecordQuery{source: source, fields: fields}
	}
	reach := read.Infer(source, where.Tree)
	query := RecordQuery{Names: reach.Names, source: source, fields: fields, where: where.Tree, nothing: reach.Nothing}
	for _, name := range reach.Partial {
		query.Warnings = append(query.Warnings,
			where.ErrorAt(name, "no record has this name: `==` compares the full one, which `cindex types` lists").AsWarning())
	}
	return query
}

// Function names the PQS function that lists what the records are about.
func (q RecordQuery) Function() string {
	if q.source == grammar.SourceArchives {
		return read.Created.Function()
	}
	return read.Events(q.source)[0].Function()
}

// SQL returns the query for known, which are those of Names that PQS knows: it
// raises on any other. The query gives one column of JSON text, in position
// order, between the inclusive offsets $1 and $2. It needs PQS's schema on the
// search path, TimeZone UTC and bytea_output hex. Stays is for a PQS that has those.
func (q RecordQuery) SQL(known []string, stays bool) string {
	reach := read.Reach{Names: known, Nothing: q.nothing || (q.Names != nil && len(known) == 0)}
	return sqlgen.Print(read.Whole(q.source, q.fields, q.where, reach, stays))
}
