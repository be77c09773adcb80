package verify

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Report is the outcome for each index, in name order. An index is followed by its rollups, and the views come last.
type Report struct {
	Indexes []Index `json:"indexes"`
}

// OK reports whether no row differs.
func (r Report) OK() bool {
	return !slices.ContainsFunc(r.Indexes, func(x Index) bool { return x.Differing() > 0 })
}

// Index is the outcome for one index. Its totals count rows and rejects alike. Those of a rollup count groups.
type Index struct {
	Name string `json:"name"`
	// RollupOf is the index whose rows a rollup adds up.
	RollupOf string `json:"rollup_of,omitempty"`
	// Offset is the cursor, up to which the index was recomputed.
	Offset   *int64 `json:"offset"`
	Matching int64  `json:"matching"`
	Missing  int64  `json:"missing"`
	Extra    int64  `json:"extra"`
	Changed  int64  `json:"changed"`
	// NotCheckable counts the rows whose history PQS no longer has.
	NotCheckable int64  `json:"not_checkable"`
	Note         string `json:"note,omitempty"`
	// Differences are the first of the rows that differ.
	Differences []Difference `json:"differences"`
}

// Differing is the number of rows that differ.
func (x Index) Differing() int64 { return x.Missing + x.Extra + x.Changed }

// The kinds of difference. A redacted row counts as extra, and so do the last two.
const (
	missing    = "missing"
	extra      = "extra"
	redacted   = "redacted"
	changed    = "changed"
	duplicate  = "duplicate"
	unexpected = "unexpected"
)

// Difference is one row that is not what PQS gives.
type Difference struct {
	// Kind is "missing", "extra", "changed", "redacted" for a row that should have been erased,
	// "duplicate" for a key that a view gives twice, or "unexpected" for a row of a view that should be empty.
	Kind string `json:"kind"`
	// Reject is set when it is an entry of cindex._rejects.
	Reject     bool   `json:"reject,omitempty"`
	ContractID string `json:"contract_id"`
	Offset     int64  `json:"offset"`
	NodeID     int64  `json:"node_id"`
	// Item is the row's _item, in an index that has `each`.
	Item    json.RawMessage    `json:"item,omitempty"`
	Columns []ColumnDifference `json:"columns,omitempty"`
	// Group stands for the contract and its position in a rollup: an object of the group's columns.
	Group json.RawMessage `json:"group,omitempty"`
	// Key does so in a view.
	Key json.RawMessage `json:"key,omitempty"`
	// Base is set when the group's totals are those of the rows that retention has removed.
	Base bool `json:"base,omitempty"`
}

// Subject names what differs, as in "row: contract a (offset 20, node 0)".
func (d Difference) Subject() string {
	thing := "row"
	switch {
	case d.Key != nil:
		return "row: " + string(d.Key)
	case d.Base:
		return "base of group: " + string(d.Group)
	case d.Group != nil:
		return "group: " + string(d.Group)
	case d.Reject:
		thing = "reject"
	}
	if d.Item != nil {
		thing = "item " + string(d.Item)
	}
	return fmt.Sprintf("%s: contract %s (offset %d, node %d)", thing, d.ContractID, d.Offset, d.NodeID)
}

// ColumnDifference is one value of a changed row.
type ColumnDifference struct {
	Name     string          `json:"name"`
	Stored   json.RawMessage `json:"stored"`
	Expected json.RawMessage `json:"expected"`
}

// A verdict is the outcome for the rows of one key.
type verdict struct {
	matching, notCheckable int64
	differences            []Difference
	// removed are the rows that retention has taken. RemovedUnknown says that it may have taken one that is redacted now.
	removed        []object
	removedUnknown bool
}

func (v *verdict) differ(kind string, row object, columns []ColumnDifference) {
	v.differences = append(v.differences, Difference{
		Kind: kind, Reject: row.has(rejected), ContractID: row.text("_contract_id"),
		Offset: row.number("_offset"), NodeID: row.number("_node_id"), Item: row["_item"], Columns: columns,
	})
}

func (x *Index) add(v verdict, limit int) {
	x.Matching += v.matching
	x.NotCheckable += v.notCheckable
	for _, difference := range v.differences {
		switch difference.Kind {
		case missing:
			x.Missing++
		case changed:
			x.Changed++
		default:
			x.Extra++
		}
		if len(x.Differences) < limit {
			x.Differences = append(x.Differences, difference)
		}
	}
}
