package verify

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// judge compares what is stored under one key with what PQS's records under it give.
func (c *checker) judge(records, stored []object) (best verdict) {
	clear(c.evaluated)
	isErased := func(o object) bool { return o.is("_erased") }
	isRedacted := func(record object) bool { return isErased(record) || record.has("redaction_id") }
	if slices.ContainsFunc(records, isRedacted) || slices.ContainsFunc(stored, isErased) {
		for _, row := range stored {
			best.differ(redacted, row, nil)
		}
		best.removedUnknown = slices.ContainsFunc(records, func(record object) bool { return record.number("offset") <= c.Retained })
		return best
	}
	if len(records) == 0 {
		return c.compare(nil, stored, true)
	}
	if !c.Plan.Shape.Items {
		return c.judgeItem(records, stored)
	}
	items := map[int][]object{rejects: nil}
	for _, record := range records {
		for item := range c.outcomeOf(record).rows {
			items[item] = nil
		}
	}
	for _, row := range stored {
		item := rejects
		if !row.has(rejected) {
			item = int(row.number(catalog.ItemColumn))
		}
		items[item] = append(items[item], row)
	}
	for _, c.item = range slices.Sorted(maps.Keys(items)) {
		v := c.judgeItem(records, items[c.item])
		best.matching, best.notCheckable = best.matching+v.matching, best.notCheckable+v.notCheckable
		best.differences, best.removed = append(best.differences, v.differences...), append(best.removed, v.removed...)
	}
	return best
}

// judgeItem takes the outcome that is nearest to what is stored.
func (c *checker) judgeItem(records, stored []object) (best verdict) {
	var row object
	if i := find(stored, ""); i >= 0 {
		row = stored[i]
	}
	for i, expected := range c.kind.expect(c, records, row) {
		if v := c.compare(expected, stored, false); i == 0 || v.distance() < best.distance() {
			best = v
		}
	}
	return best
}

func (v verdict) distance() (n int) {
	for _, difference := range v.differences {
		n += 1 + len(difference.Columns)
	}
	return n
}

// find returns the place of the reject of an event type, or of the row for "".
func find(rows []object, event string) int {
	return slices.IndexFunc(rows, func(row object) bool { return row.text(rejected) == event })
}

// compare pairs rows up. Absent says that PQS has no record under their key.
func (c *checker) compare(expected, stored []object, absent bool) (v verdict) {
	unpaired := slices.Clone(stored)
	for _, want := range expected {
		i := find(unpaired, want.text(rejected))
		if i < 0 && c.expired(want) {
			if !want.has(rejected) {
				v.removed = append(v.removed, want)
			}
			continue
		}
		if i < 0 {
			v.differ(missing, want, nil)
			continue
		}
		if columns := c.differingColumns(want, unpaired[i]); columns != nil {
			v.differ(changed, unpaired[i], columns)
		} else {
			v.matching++
		}
		unpaired = slices.Delete(unpaired, i, i+1)
	}
	for _, row := range unpaired {
		if row.number("_offset") <= c.Inexact || (absent && c.kind.prunable(c, row, stored)) {
			v.notCheckable++
		} else {
			v.differ(extra, row, nil)
		}
	}
	return v
}

func (c *checker) differingColumns(want, got object) (columns []ColumnDifference) {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if col := c.stored[name]; !same(col.Type, want[name], got.get(name)) {
			columns = append(columns, ColumnDifference{Name: cmp.Or(col.Name, name), Stored: got.get(name), Expected: want[name]})
		}
	}
	return columns
}
