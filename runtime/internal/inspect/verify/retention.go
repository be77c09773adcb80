package verify

import "slices"

// live reports whether a row of an index of contracts stands for a live one.
func live(row object) bool { return !row.has("_archived_at_offset") && !row.is("_divulged_only") }

// expired reports whether retention has passed over a row or a reject. It spares live contracts.
func (c *checker) expired(row object) bool {
	if c.kind.holdsContracts && !row.has(rejected) && live(row) {
		return false
	}
	return c.Retained >= 0 && max(row.number("_offset"), row.number("_archived_at_offset")) <= c.Retained
}

// tally gives the rollups the stored row under one key, and the rows that retention has removed there.
func (c *checker) tally(stored []object, v verdict) {
	for _, r := range c.Rollups {
		for _, row := range stored {
			if !row.has(rejected) {
				r.count(row, false)
			}
		}
		if c.kind.holdsContracts {
			continue
		}
		for _, row := range v.removed {
			r.count(row, true)
		}
		r.unsure = r.unsure || v.removedUnknown || slices.ContainsFunc(v.removed, r.lacksInput)
	}
}

// lacksInput reports whether the rollup reads a value that cannot be recomputed for the row.
func (r *rollup) lacksInput(row object) bool {
	unknown := func(col column) bool { return col.Name != "" && row[col.held()] == nil }
	return slices.ContainsFunc(r.groupColumns(), unknown) || row["_offset"] == nil && slices.ContainsFunc(r.Values, aggregate.byPlace) ||
		slices.ContainsFunc(r.Values, func(a aggregate) bool { return unknown(a.input) })
}

// baseIsLost reports whether rows that were folded into a base may be beyond PQS's reach.
func (c *checker) baseIsLost() bool {
	return !c.kind.holdsContracts && c.Retained >= 0 && (max(c.held.lost, c.Inexact) >= c.Start || c.held.latest < c.Retained)
}
