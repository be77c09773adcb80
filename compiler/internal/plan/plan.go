// Package plan decides what an index is: its identity, the names and types of
// its columns, and what its `where` reaches. It warns of what a user may not intend.
package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cindex-project/cindex/compiler/internal/lower"
	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/compiler/internal/shape"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// Index is a filter, ready to be written as SQL.
type Index struct {
	Filter *grammar.Filter
	// Entry lacks the rollups, and the names of the objects.
	Entry   catalog.Entry
	Shape   *shape.Shape
	Program lower.Program
	Rollups []shape.Rollup
}

// New plans a filter. The index is usable when the diagnostics hold no error.
func New(filter *grammar.Filter) (*Index, grammar.Diagnostics) {
	var columns []catalog.Column
	for _, column := range filter.Columns {
		text := grammar.Canonical(column.Expression.Tree)
		if column.Expression.Exact() {
			text += exactMark
		}
		columns = append(columns, catalog.Column{Name: column.Name, Type: lower.ColumnType(column.Expression), Expression: text})
	}
	return newIndex(filter, "", columns)
}

// exactMark ends a column's expression where jq's own rules could give another result. Such a
// column is thus never taken for one that was stored by those rules, and its index is built again.
const exactMark = " # exact"

// Again plans the filter of an entry, whose columns keep the types and the identity that they have there.
func Again(filter *grammar.Filter, entry catalog.Entry) (*Index, grammar.Diagnostics) {
	var columns []catalog.Column
	miscalculated := false
	for i, column := range entry.Columns {
		columns = append(columns, catalog.Column{Name: column.Name, Type: column.Type, Expression: column.Expression})
		miscalculated = miscalculated || filter.Columns[i].Expression.Exact() && !strings.HasSuffix(column.Expression, exactMark)
	}
	index, problems := newIndex(filter, entry.Lineage, columns)
	if index != nil {
		index.Entry.Miscalculated = miscalculated
	}
	return index, problems
}

func newIndex(filter *grammar.Filter, lineage string, columns []catalog.Column) (*Index, grammar.Diagnostics) {
	var types []string
	for _, column := range columns {
		types = append(types, column.Type)
	}
	program, err := lower.Document(filter, types)
	if err != nil {
		return nil, grammar.Diagnostics{filter.ErrorAtKey("select", "%v", err)}
	}
	index, reach := &Index{Filter: filter, Program: program}, read.Infer(filter.Source, filter.Where.Tree)
	index.Entry = catalog.Entry{
		Name:        filter.Name,
		Lineage:     lineage,
		From:        filter.From,
		Version:     filter.Version,
		Parameters:  filter.Parameters,
		Source:      string(filter.Source),
		Where:       grammar.Canonical(filter.Where.Tree),
		Witnesses:   filter.Witnesses,
		OnError:     string(filter.OnError),
		StartOffset: filter.StartOffset,
		Names:       reach.Names,
	}
	if filter.Each != nil {
		index.Entry.Each = grammar.Canonical(filter.Each.Tree)
	}
	index.Entry.ListParameters, index.Entry.TextParameters = filter.ParameterUses()
	var fields [][]string
	for i, column := range columns {
		if column.Engine = program.Columns[i].Engine; sqlName(column.Name) != column.Name {
			column.SQLName = sqlName(column.Name)
		}
		index.Entry.Columns, fields = append(index.Entry.Columns, column), append(fields, program.Columns[i].Fields)
	}
	index.Entry.Definition = definition(index.Entry)
	index.Shape = shape.Of(shape.Filter{
		Definition: index.Entry.Definition, Source: filter.Source, Where: filter.Where.Tree, Reach: reach,
		Columns: index.Entry.Columns, ColumnFields: fields, WhereFields: fieldsRead(filter, &filter.Where),
		Items: filter.Each != nil, ItemFields: fieldsRead(filter, filter.Each), Witnesses: filter.Witnesses,
	})
	index.Entry.Columns, index.Entry.SkipsArchives = index.Shape.Columns, index.Shape.SkipsArchives
	if limits := filter.Retention; limits != (grammar.Retention{}) {
		index.Entry.Retention = &catalog.Retention{MaxAgeSeconds: int64(limits.MaxAge / time.Second), MaxOffsets: limits.MaxOffsets}
	}
	return index, slices.Concat(index.viewsOnScan(), clashes(filter, index.Entry.Columns), index.planIndexes(), index.planRollups(), index.warnings())
}

func (x *Index) viewsOnScan() grammar.Diagnostics {
	if x.Filter.From != grammar.FromScan || !x.Shape.Reach.Views {
		return nil
	}
	return grammar.Diagnostics{x.Filter.ErrorAtKey("where", "`where` asks for an interface's view, and Scan serves no interface views").
		Suggest("Name the templates that implement the interface, or leave `from` out to read PQS.")}
}

// fieldsRead lists the fields of a record that an expression, which may be nil, can read.
func fieldsRead(filter *grammar.Filter, expression *grammar.Expression) (names []string) {
	for _, field := range filter.Fields() {
		if expression != nil && grammar.Reads(expression.Tree, field.Name) {
			names = append(names, field.Name)
		}
	}
	return names
}

// definition hashes everything that decides the rows, and nothing else: not the
// SQL, and not on_error, so that a halted index can go on under "skip". What is
// hashed, and how, must never change.
func definition(entry catalog.Entry) string {
	lineage := cmp.Or(entry.Lineage, entry.Name)
	parts := []string{lineage, entry.From, entry.Source, entry.Where, ""}
	if entry.StartOffset != nil {
		parts[4] = fmt.Sprint(*entry.StartOffset)
	}
	for _, column := range entry.Columns {
		parts = append(parts, column.Name, column.Type, column.Expression)
	}
	if len(entry.Parameters) > 0 {
		// In version 1 the same text is a plain string.
		parts = append(parts, strings.Join(entry.Parameters, ","))
	}
	if entry.Each != "" || entry.Witnesses {
		parts = append(parts, fmt.Sprint("witnesses ", entry.Witnesses, ", each ", entry.Each))
	}
	firstName, _, _ := strings.Cut(lineage, ".")
	return storageName(firstName, parts)
}

// storageName joins a readable prefix of name with a hash of parts, leaving room for suffixes within 63 bytes.
func storageName(name string, parts []string) string {
	const prefixBytes, hashBytes = 30, 6
	encoded, _ := json.Marshal(parts) // Strings always marshal.
	sum := sha256.Sum256(encoded)
	return name[:min(len(name), prefixBytes)] + "_" + hex.EncodeToString(sum[:hashBytes])
}
