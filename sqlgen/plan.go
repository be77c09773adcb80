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
	// From is the schema of records that is read: "pqs".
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
}

// EntryColumn is one column of a filter.
type EntryColumn struct {
	Name string `json:"name"`
	// SQLName is the name in the table and the view, when PostgreSQL cannot hold Name.
	SQLName string `json:"sql_name,omitempty"`
	Type    string `json:"type"`
	// Expression is in canonical form.
	Expression string `json:"expression"`
	Engine     string `json:"engine"`
	// MayDefer is set when some record can need gojq for this column.
	MayDefer bool `json:"may_defer,omitempty"`
	// CreatedName is the column of storage that keeps the create's value, when the archive's can differ.
	CreatedName string `json:"created_name,omitempty"`
}

// Held returns the column's name in the table and the view.
func (c EntryColumn) Held() string { return cmp.Or(c.SQLName, c.Name) }
