package catalog

import "cmp"

// Compiled is one compiled filter: its entry, and the statements that make its objects.
type Compiled struct {
	Entry Entry
	SQL   string
	// RenamedFrom is the filter's key of that name. Only a folder of migrations can tell whether it still means anything.
	RenamedFrom string
}

// Entry is what the catalog records about a definition. Its JSON is stored in migrations and databases. The fields
// up to Relations are the filter in canonical form, and enough to compile it again, so their keys never change.
type Entry struct {
	Name string `json:"name"`
	// Lineage is what the index's definitions are named after, when that is not Name: the name that it
	// first had, followed by a dot and a number if another index has had that too. A rename keeps it.
	Lineage string `json:"lineage,omitempty"`
	// Definition is the lineage, followed by a hash of all that decides the rows.
	Definition string `json:"definition"`
	// From is the source that is read: "pqs" or "scan".
	From string `json:"from"`
	// Source is the filter's key of that name, which picks the shape.
	Source string `json:"source"`
	Where  string `json:"where"`
	Each   string `json:"each,omitempty"`
	// Witnesses is set when those who saw a create may read its row too.
	Witnesses   bool     `json:"witnesses,omitempty"`
	OnError     string   `json:"on_error"`
	StartOffset *int64   `json:"start_offset,omitempty"`
	Columns     []Column `json:"columns"`
	// Version is the filter's format, in which Where and the expressions are written.
	Version int `json:"version"`
	// Parameters are the names whose values the catalog must hold.
	Parameters []string `json:"parameters,omitempty"`
	// Indexes are the leading columns of each database index: automatic, declared, or a relation's target.
	Indexes   [][]string `json:"indexes,omitempty"`
	Retention *Retention `json:"retention,omitempty"`
	Rollups   []Rollup   `json:"rollups,omitempty"`
	Relations []Relation `json:"relations,omitempty"`

	// View is set when Source is "sql". The entry then has no From and no expressions.
	View *View `json:"view,omitempty"`
	// Webhooks names the subscriptions that Retention waits for before any server has stored them.
	Webhooks []string `json:"webhooks,omitempty"`

	// Names are the templates or choices read. Nil means all of them.
	Names []string `json:"names"`
	// ListParameters are those that IN takes, and TextParameters those that must not be lists.
	ListParameters []string `json:"list_parameters,omitempty"`
	TextParameters []string `json:"text_parameters,omitempty"`
	// Miscalculated is set when an earlier cindex stored a column by jq's rules, where those give wrong numbers.
	Miscalculated bool `json:"miscalculated,omitempty"`
	// SkipsArchives is set when the where can keep a contract's create and not its archive.
	SkipsArchives   bool            `json:"skips_archives,omitempty"`
	Layout          int             `json:"layout"`
	Shape           Shape           `json:"shape"`
	Objects         Objects         `json:"objects"`
	DatabaseIndexes []DatabaseIndex `json:"database_indexes"`
	// Packing is an INSERT that lacks its FROM. It stores rows named "given", which have the columns of the view of all rows.
	Packing string `json:"packing"`
}

// Retention has one of its limits set.
type Retention struct {
	MaxAgeSeconds int64 `json:"max_age_seconds,omitempty"`
	MaxOffsets    int64 `json:"max_offsets,omitempty"`
}

// Rollup is one rollup of an index. It names the index's columns as users do.
type Rollup struct {
	// ID changes with anything that decides its rows.
	ID    string `json:"id"`
	Name  string `json:"name"`
	Index string `json:"index"`
	// Meaning is equal for two rollups that keep the same totals, whatever their names.
	Meaning   string   `json:"meaning"`
	GroupBy   []string `json:"group_by,omitempty"`
	Bucket    *Bucket  `json:"bucket,omitempty"`
	Values    []Value  `json:"values"`
	VisibleTo string   `json:"visible_to,omitempty"`
	// Columns are those of its view: the groups, the bucket, then the values.
	Columns []Column `json:"columns"`
	Objects Objects  `json:"objects"`
}

// Bucket groups a time column into spans: of Seconds from the Unix epoch, or of Days or Months of the calendar
// in TimeZone. Those count from 1 January 1970, or from the Monday after if the days are Weeks.
type Bucket struct {
	Column   string `json:"column"`
	Seconds  int64  `json:"seconds,omitempty"`
	Days     int    `json:"days,omitempty"`
	Months   int    `json:"months,omitempty"`
	Weeks    bool   `json:"weeks,omitempty"`
	TimeZone string `json:"timezone,omitempty"`
}

// Value is one aggregate of a rollup.
type Value struct {
	Name     string `json:"name"`
	Function string `json:"function"`
	Column   string `json:"column,omitempty"`
}

// Relation leads to the documents of another index or of a rollup.
type Relation struct {
	Name string `json:"name"`
	To   string `json:"to"`
	On   []Link `json:"on"`
}

// Link is a column, and the column of a relation's target that must equal it.
type Link struct {
	Column string `json:"column"`
	Target string `json:"target"`
}

// Column is a column of a filter, of a rollup or of a shape.
type Column struct {
	Name string `json:"name"`
	// SQLName is the name in the table and the view, when PostgreSQL cannot hold Name.
	SQLName string `json:"sql_name,omitempty"`
	Type    string `json:"type"`
	NotNull bool   `json:"not_null,omitempty"`
	// Hidden is set for a column of a shape that users do not see.
	Hidden bool `json:"hidden,omitempty"`
	// Expression is in canonical form. It ends in the comment "# exact" where jq's own rules could give another result.
	Expression string `json:"expression,omitempty"`
	Engine     string `json:"engine,omitempty"`
	// Stored gives a reserved column from the table's own, when the table does not hold it as it is.
	Stored string `json:"stored,omitempty"`
	// CreatedName is the column of storage that keeps the create's value, when the archive's can differ.
	CreatedName string `json:"created_name,omitempty"`
}

// Held returns the column's name in the table and the view.
func (c Column) Held() string { return cmp.Or(c.SQLName, c.Name) }
