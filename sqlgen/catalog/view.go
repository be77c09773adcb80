package catalog

import "slices"

// View is the part of an entry that only a SQL view has. Its JSON is enough to compile the view again, so the keys never change.
type View struct {
	// Meaning is a digest of all that decides the rows.
	Meaning string `json:"meaning"`
	// Query has each parameter inside a plain string, as '{{NAME}}'.
	Query string `json:"query"`
	// Unbound has NULL for each such string. It stands in while a parameter has no value.
	Unbound string  `json:"unbound,omitempty"`
	Inputs  []Input `json:"inputs"`
	// Requires names what must be current for the view to be, though it reads none of that.
	Requires []string `json:"requires,omitempty"`
	Tables   []string `json:"tables,omitempty"`
	// Per is set for a stored view. The entry's columns are those of Per, then the query's, then the running totals.
	Per       []string `json:"per,omitempty"`
	Key       []string `json:"key,omitempty"`
	VisibleTo string   `json:"visible_to,omitempty"`
	Running   *Running `json:"running,omitempty"`
	// Silent is set when a stored view gives no events.
	Silent bool `json:"silent,omitempty"`
	// RecomputeAt names the column with the time at which a row's group must be computed again.
	RecomputeAt string `json:"recompute_at,omitempty"`
	// ExpectsEmpty is set when verify takes any row for a fault.
	ExpectsEmpty bool `json:"expects_empty,omitempty"`
	// ReadsMissing is set when the query reads the ranges of offsets that its inputs lack.
	ReadsMissing bool `json:"reads_missing,omitempty"`
	// Depth is greater than that of each view among the inputs.
	Depth int `json:"depth"`
	// Suffixes names the objects that the script makes for a generation, by what follows the generation's own name.
	Suffixes map[string]string `json:"suffixes,omitempty"`
}

// Input is an index, a rollup or a view that a view reads. Per has its column for each of the view's.
type Input struct {
	Name string   `json:"name"`
	Per  []string `json:"per,omitempty"`
}

// Running describes the totals that each row of a stored view has of the rows up to it.
type Running struct {
	GroupBy []string `json:"group_by,omitempty"`
	// OrderBy goes on with whatever else it takes to tell two rows apart.
	OrderBy []string `json:"order_by"`
	Values  []Value  `json:"values"`
}

// Needs lists the view's inputs, and then what it requires as inputs with no Per.
func (v *View) Needs() []Input {
	needs := slices.Clone(v.Inputs)
	for _, name := range v.Requires {
		needs = append(needs, Input{Name: name})
	}
	return needs
}

// Stored reports whether there is a view, and it has a table.
func (v *View) Stored() bool { return v != nil && v.Per != nil }
