package sqlgen

import "cmp"

// Index is one compiled filter: its catalog entry, and the statements that
// create its table, view and refresh function.
type Index struct {
	Entry Entry
	SQL   string
}

// Entry is what the catalog records about an index. Its JSON form is stored in
// migrations and databases, so keys are only ever added.
type Entry struct {
	Name string `json:"name"`
	// Definition is the hash of the normalised filter, prefixed with the name. It names the storage.
	Definition string `json:"definition"`
	// From is the schema of records that is read: "pqs" or "scan".
	From string `json:"from"`
	// Source is the kind of record, as in the filter.
	Source      string `json:"source"`
	Where       string `json:"where"`
	OnError     string `json:"on_error"`
	StartOffset *int64 `json:"start_offset,omitempty"`
	// Names are the templates or choices read. Nil means all of them.
	Names []string `json:"names"`
	// SkipsArchives is set when the where can keep a contract's create and drop its archive.
	SkipsArchives bool          `json:"skips_archives,omitempty"`
	Columns       []EntryColumn `json:"columns"`
	// Version is the filter's format, in which Where and the expressions are written.
	Version int `json:"version"`
	// Parameters are the names whose values the catalog must hold.
	Parameters []string `json:"parameters,omitempty"`
	// Indexes are the leading columns of each database index: automatic, declared, or a relation's target.
	Indexes   [][]string      `json:"indexes,omitempty"`
	Retention *EntryRetention `json:"retention,omitempty"`
	Rollups   []EntryRollup   `json:"rollups,omitempty"`
	Relations []EntryRelation `json:"relations,omitempty"`
}

// EntryRetention has one of its limits set.
type EntryRetention struct {
	MaxAgeSeconds int64 `json:"max_age_seconds,omitempty"`
	MaxOffsets    int64 `json:"max_offsets,omitempty"`
}

// EntryRollup is one rollup of an index. It names the index's columns as users do.
type EntryRollup struct {
	// ID names its table, and changes with anything that decides its rows.
	ID    string `json:"id"`
	Name  string `json:"name"`
	Index string `json:"index"`
	// Shape is equal for two rollups that keep the same totals, whatever their names.
	Shape     string       `json:"shape"`
	GroupBy   []string     `json:"group_by,omitempty"`
	Bucket    *EntryBucket `json:"bucket,omitempty"`
	Values    []EntryValue `json:"values"`
	VisibleTo string       `json:"visible_to,omitempty"`
	// Columns are those of its view: the groups, the bucket, then the values.
	Columns []EntryColumn `json:"columns"`
}

// EntryBucket groups a time column into spans counted from the Unix epoch.
type EntryBucket struct {
	Column  string `json:"column"`
	Seconds int64  `json:"seconds"`
}

// EntryValue is one aggregate of a rollup.
type EntryValue struct {
	Name     string `json:"name"`
	Function string `json:"function"`
	Column   string `json:"column,omitempty"`
}

// EntryRelation leads to the documents of another index or of a rollup.
type EntryRelation struct {
	Name string      `json:"name"`
	To   string      `json:"to"`
	On   []EntryLink `json:"on"`
}

// EntryLink is a column, and the column of a relation's target that must equal it.
type EntryLink struct {
	Column string `json:"column"`
	Target string `json:"target"`
}

// EntryColumn is one column of a filter or of a rollup.
type EntryColumn struct {
	Name string `json:"name"`
	// SQLName is the name in the table and the view, when PostgreSQL cannot hold Name.
	SQLName string `json:"sql_name,omitempty"`
	Type    string `json:"type"`
	// Expression is in canonical form.
	Expression string `json:"expression,omitempty"`
	Engine     string `json:"engine,omitempty"`
	// MayDefer is set when some record can need gojq for this column.
	MayDefer bool `json:"may_defer,omitempty"`
	// CreatedName is the column of storage that keeps the create's value, when the archive's can differ.
	CreatedName string `json:"created_name,omitempty"`
}

// Held returns the column's name in the table and the view.
func (c EntryColumn) Held() string { return cmp.Or(c.SQLName, c.Name) }
