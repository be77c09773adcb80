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

// New plans a filter, as the index of a lineage if that is not "". The index is usable when the diagnostics hold no error.
func New(filter *grammar.Filter, lineage string, options lower.Options) (*Index, grammar.Diagnostics) {
	program, err := lower.Document(filter, options)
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
		OnError:     string(filter.OnError),
		StartOffset: filter.StartOffset,
		Names:       reach.Names,
	}
	var fields [][]string
	for i, column := range filter.Columns {
		index.Entry.Columns, fields = append(index.Entry.Columns, index.column(i, column)), append(fields, program.Columns[i].Fields)
	}
	index.Entry.Definition = definition(index.Entry)
	index.Shape = shape.Of(shape.Filter{
		Definition: index.Entry.Definition, Source: filter.Source, Where: filter.Where.Tree, Reach: reach,
		Columns: index.Entry.Columns, ColumnFields: fields, WhereFields: whereFields(filter),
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

func (x *Index) column(i int, column grammar.Column) catalog.Column {
	lowered := x.Program.Columns[i]
	entry := catalog.Column{
		Name:       column.Name,
		Type:       lowered.Type,
		Expression: grammar.Canonical(column.Expression.Tree),
		Engine:     lowered.Engine,
		MayDefer:   lowered.MayDefer,
	}
	if held := sqlName(column.Name); held != column.Name {
		entry.SQLName = held
	}
	return entry
}

func whereFields(filter *grammar.Filter) []string {
	var fields []string
	grammar.Walk(filter.Where.Tree, func(node grammar.Node) bool {
		field, _, isPath := grammar.FieldPath(node)
		if isPath {
			fields = append(fields, field)
		}
		return !isPath
	})
	return fields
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
