package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/compiler/internal/shape"
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

func table(x *plan.Index) sql.Table {
	return sql.Table{
		Comment: fmt.Sprintf("The rows of index %s, in one partition for each time that it is built.", x.Entry.Name),
		Name:    x.Shape.Table(), Columns: x.Shape.TableColumns(),
		Unique: append(slices.Clone(x.Shape.TableKey), catalog.GenerationColumn), PartitionBy: catalog.GenerationColumn,
	}
}

// databaseIndexes lists those that a generation gets when it has caught up.
func databaseIndexes(x *plan.Index) (indexes []catalog.DatabaseIndex) {
	s := x.Shape
	var shown string
	if s.Shown != nil {
		shown = " WHERE " + oneLine(sql.PrintExpr(s.Shown(shape.Bare)))
	}
	add := func(keys string) { indexes = append(indexes, catalog.DatabaseIndex{Keys: keys}) }
	if !slices.Equal(s.TableOrder, s.TableKey) {
		add(ordered(x))
		// The table's own key is a digest, which SQL that has an id cannot use.
		add("USING hash " + keys(x, s.Traits.Key...) + " WITH (fillfactor = 100)")
	}
	if shown != "" {
		add(ordered(x) + shown)
	}
	private := x.Filter.From != grammar.FromScan
	if private {
		add(ordered(x, catalog.AudienceColumn) + shown)
	}
	if !private || shown != "" {
		// This tells whether any row still has an audience, where the one above cannot.
		add(keys(x, catalog.AudienceColumn))
	}
	for _, columns := range x.Entry.Indexes {
		index := catalog.DatabaseIndex{Keys: ordered(x, columns...) + shown, Substitutes: substitutes(x, columns, shown)}
		if own, found := x.Column(columns[0]); found && len(columns) == 1 && own.Type == "text" {
			index.Column, index.Unordered = own.Name, keys(x, own.Name)+shown
		}
		indexes = append(indexes, index)
	}
	return append(indexes, s.EventIndexes...)
}

// substitutes indexes each column by itself, in a way that takes any value. It is nil if none of them can be too long.
func substitutes(x *plan.Index, columns []string, shown string) (indexes []string) {
	needed := false
	for _, name := range columns {
		own, _ := x.Column(name)
		switch own.Type {
		case "text":
			// A hash index would be slow to take many rows of one value.
			indexes, needed = append(indexes, "USING spgist "+keys(x, name)+shown), true
		case "jsonb":
			indexes, needed = append(indexes, "USING hash "+keys(x, name)+shown), true
		default:
			// The longest number fits a B-tree of its own.
			indexes, needed = append(indexes, ordered(x, name)+shown), needed || len(columns) > 1
		}
	}
	if !needed {
		return nil
	}
	return indexes
}

// ordered returns the keys of a database index on some columns that ends in ledger order, so that a page is one scan.
func ordered(x *plan.Index, leading ...string) string {
	var columns []string
	for _, name := range slices.Concat(leading, x.Shape.TableOrder) {
		if !slices.Contains(columns, name) {
			columns = append(columns, name)
		}
	}
	return keys(x, columns...)
}

func keys(x *plan.Index, columns ...string) string {
	texts := make([]string, len(columns))
	for i, name := range columns {
		if own, found := x.Column(name); found {
			name = own.Held()
		}
		value := x.Shape.Unpack(shape.Bare)(name)
		if _, plain := value.(sql.Name); !plain {
			value = sql.List{value}
		}
		texts[i] = oneLine(sql.PrintExpr(value))
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// oneLine takes the line breaks out of printed SQL. A string or a name spells its own with an escape.
func oneLine(printed string) string {
	lines := strings.Split(printed, "\n")
	for i := range lines {
		lines[i] = strings.TrimLeft(lines[i], " ")
	}
	return strings.Join(lines, " ")
}
