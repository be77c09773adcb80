// Package plan decides what an index is: its identity, the names and types of
// its columns, and what its `where` reaches. It warns of what a user may not intend.
package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cindex-project/cindex/compiler/internal/lower"
	"github.com/cindex-project/cindex/compiler/internal/scan"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

// Index is a filter, ready to be written as SQL.
type Index struct {
	Filter  *grammar.Filter
	Entry   sqlgen.Entry
	Reach   scan.Reach
	Program lower.Program
	Rollups []Rollup
}

// New plans a filter. The index is usable when the diagnostics hold no error.
func New(filter *grammar.Filter, options lower.Options) (*Index, grammar.Diagnostics) {
	program, err := lower.Document(filter, options)
	if err != nil {
		return nil, grammar.Diagnostics{filter.ErrorAtKey("select", "%v", err)}
	}
	index := &Index{Filter: filter, Program: program, Reach: scan.Infer(filter.Source, filter.Where.Tree)}
	index.Entry = sqlgen.Entry{
		Name:        filter.Name,
		From:        filter.From,
		Version:     filter.Version,
		Parameters:  filter.Parameters,
		Source:      string(filter.Source),
		Where:       grammar.Canonical(filter.Where.Tree),
		OnError:     string(filter.OnError),
		StartOffset: filter.StartOffset,
		Names:       index.Reach.Names,
	}
	index.Entry.SkipsArchives = index.Upserts() && slices.ContainsFunc(whereFields(filter), differs)
	for i, column := range filter.Columns {
		index.Entry.Columns = append(index.Entry.Columns, index.column(i, column))
	}
	index.Entry.Definition = definition(index.Entry)
	if limits := filter.Retention; limits != (grammar.Retention{}) {
		index.Entry.Retention = &sqlgen.EntryRetention{MaxAgeSeconds: int64(limits.MaxAge / time.Second), MaxOffsets: limits.MaxOffsets}
	}
	return index, slices.Concat(index.viewsOnScan(), clashes(filter, index.Entry.Columns), index.planIndexes(), index.planRollups(), index.warnings())
}

func (x *Index) viewsOnScan() grammar.Diagnostics {
	if x.Filter.From != grammar.FromScan || !x.Reach.Views {
		return nil
	}
	return grammar.Diagnostics{x.Filter.ErrorAtKey("where", "`where` asks for an interface's view, and Scan serves no interface views").
		Suggest("Name the templates that implement the interface, or leave `from` out to read PQS.")}
}

// Upserts reports whether an archive's document replaces its create's.
func (x *Index) Upserts() bool { return x.Filter.Source == grammar.SourceLifecycle }

// HoldsContracts reports whether each row is a contract, which an archive can end.
func (x *Index) HoldsContracts() bool { return x.Upserts() || x.HidesArchived() }

// HidesArchived reports whether the rows of archived contracts are kept out of the index's view.
func (x *Index) HidesArchived() bool { return x.Filter.Source == grammar.SourceActive }

// FoldsArchives reports whether an archive's document is always its create's, so that a window with both evaluates one.
func (x *Index) FoldsArchives() bool {
	return x.Upserts() && !x.Entry.SkipsArchives &&
		!slices.ContainsFunc(x.Entry.Columns, func(column sqlgen.EntryColumn) bool { return column.CreatedName != "" })
}

// SwitchesRecord reports whether a contract's create and archive can be kept under different names.
func (x *Index) SwitchesRecord() bool { return x.Entry.SkipsArchives && !x.Reach.OnePerContract }

func (x *Index) column(i int, column grammar.Column) sqlgen.EntryColumn {
	lowered := x.Program.Columns[i]
	entry := sqlgen.EntryColumn{
		Name:       column.Name,
		Type:       lowered.Type,
		Expression: grammar.Canonical(column.Expression.Tree),
		Engine:     lowered.Engine,
		MayDefer:   lowered.MayDefer,
	}
	if held := sqlName(column.Name); held != column.Name {
		entry.SQLName = held
	}
	if x.Upserts() && (x.SwitchesRecord() || slices.ContainsFunc(lowered.Fields, differs)) {
		entry.CreatedName = fmt.Sprintf("_created_%d", i+1)
	}
	return entry
}

// differs reports whether a field can differ between a contract's create record and its archive record.
func differs(field string) bool {
	return describesArchive(field) || slices.Contains([]string{"event_type", "offset", "node_id", "witnesses"}, field)
}

func describesArchive(field string) bool {
	return strings.HasPrefix(field, "archive") || field == "life_ix"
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
func definition(entry sqlgen.Entry) string {
	parts := []string{entry.Name, entry.From, entry.Source, entry.Where, ""}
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
	return storageName(entry.Name, parts)
}

// storageName joins a readable prefix of name with a hash of parts, leaving room for suffixes within 63 bytes.
func storageName(name string, parts []string) string {
	const prefixBytes, hashBytes = 30, 6
	encoded, _ := json.Marshal(parts) // Strings always marshal.
	sum := sha256.Sum256(encoded)
	return name[:min(len(name), prefixBytes)] + "_" + hex.EncodeToString(sum[:hashBytes])
}
