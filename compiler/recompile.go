package compiler

import (
	"fmt"
	"time"

	"github.com/cindex-project/cindex/compiler/internal/emit"
	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// Recompile compiles a definition from an entry that this or an earlier cindex
// wrote. Its filter file may be gone, or may since have changed. An entry
// with no Definition gets the one that its lineage calls for.
func Recompile(entry catalog.Entry) (catalog.Compiled, error) {
	if entry.View != nil {
		return emit.View(entry), nil
	}
	filter, err := storedFilter(entry)
	if err != nil {
		return catalog.Compiled{}, fmt.Errorf("reading the stored filter of %s: %w", entry.Name, err)
	}
	index, problems := plan.Again(filter, entry)
	if err := problems.Err(); err != nil {
		return catalog.Compiled{}, fmt.Errorf("compiling the stored filter of %s: %w", entry.Name, err)
	}
	if entry.Definition != "" && index.Entry.Definition != entry.Definition {
		return catalog.Compiled{}, fmt.Errorf("a defect in cindex took the definition %s for %s", entry.Definition, index.Entry.Definition)
	}
	// Other filters had a say in these two.
	index.Entry.Indexes, index.Entry.Relations = entry.Indexes, entry.Relations
	index.Entry.Webhooks = entry.Webhooks
	return checked(index)
}

func storedFilter(entry catalog.Entry) (filter *grammar.Filter, err error) {
	text := grammar.Stored{Name: entry.Name, Source: grammar.Source(entry.Source), Version: entry.Version, Where: entry.Where, Each: entry.Each}
	for _, column := range entry.Columns {
		text.Columns = append(text.Columns, grammar.StoredColumn{Name: column.Name, Expression: column.Expression})
	}
	if filter, err = text.Filter(); err != nil {
		return nil, err
	}
	filter.From, filter.OnError, filter.StartOffset, filter.Witnesses = entry.From, grammar.OnError(entry.OnError), entry.StartOffset, entry.Witnesses
	if limits := entry.Retention; limits != nil {
		filter.Retention = grammar.Retention{MaxAge: time.Duration(limits.MaxAgeSeconds) * time.Second, MaxOffsets: limits.MaxOffsets}
	}
	for _, stored := range entry.Rollups {
		rollup := grammar.Rollup{Name: stored.Name, GroupBy: stored.GroupBy, VisibleTo: stored.VisibleTo}
		if b := stored.Bucket; b != nil {
			rollup.Bucket = &grammar.Bucket{
				Column: b.Column, Every: time.Duration(b.Seconds) * time.Second, Days: b.Days, Months: b.Months, Weeks: b.Weeks, TimeZone: b.TimeZone,
			}
		}
		for _, value := range stored.Values {
			rollup.Values = append(rollup.Values, grammar.RollupValue(value))
		}
		filter.Rollups = append(filter.Rollups, rollup)
	}
	return filter, nil
}
