package catalog

import "slices"

// Shape is what the fixed SQL and the runtime must know about a kind of row. They never test its name.
type Shape struct {
	Name string `json:"name"`
	// Records is the source's function that lists what the rows are about: "creates", "exercises" or "transactions".
	Records string `json:"records"`
	// Columns are the reserved ones.
	Columns []Column `json:"columns"`
	// Key names the columns that tell the rows of one record from another's, and Order those that put rows in ledger order.
	Key   []string `json:"key"`
	Order []string `json:"order"`
	// Items is set when a record gives a row for each of some values, which ItemColumn numbers.
	Items bool `json:"items,omitempty"`
	// EndedBy names the column that an archive sets, if a row stays live until then.
	EndedBy string `json:"ended_by,omitempty"`
	// HidesEnded is set when such a row then leaves the index's view.
	HidesEnded bool `json:"hides_ended,omitempty"`
	// StoresArchives is set when an archive can give a row whose create was never read.
	StoresArchives bool `json:"stores_archives,omitempty"`
	// ChoosesRecord is set when the where can keep several records of a contract, of which one is stored.
	ChoosesRecord bool `json:"chooses_record,omitempty"`
	// Position names the table's columns that say where a row's latest record stood. CreatePosition
	// names those that say so of its create, if it keeps that. In both the offset comes first.
	Position       []string `json:"position"`
	CreatePosition []string `json:"create_position,omitempty"`
}

// Event is a kind of record, and of the event that a row made from one gives.
type Event string

// The events.
const (
	Created   Event = "created"
	Exercised Event = "exercised"
	Archived  Event = "archived"
	// Upserted and Deleted are those of a rollup or a stored view.
	Upserted Event = "upserted"
	Deleted  Event = "deleted"
)

// Objects names what the compiler made for a definition or a rollup, in Schema. Each
// table and view holds every generation. A name is empty where the shape has no such object.
type Objects struct {
	Table string `json:"table"`
	// All shows every stored row as users would see it. It also says of each
	// whether the index shows it (_shown), and whether nothing more can happen to it (_final).
	All string `json:"all,omitempty"`
	Views
	// AsOf and ScopedAsOf take a generation and an offset, and give Rows and Scoped as they stood then.
	AsOf       string `json:"as_of,omitempty"`
	ScopedAsOf string `json:"scoped_as_of,omitempty"`
	// Events has the rows as each kind of event left them.
	Events map[Event]Views `json:"events,omitempty"`

	// The functions that change rows. Refresh stores a window, Undo goes back to an offset, Erase
	// deletes redacted records, Expire deletes old final rows, and End ends contracts that the source has lost.
	Refresh string `json:"refresh,omitempty"`
	Undo    string `json:"undo,omitempty"`
	Erase   string `json:"erase,omitempty"`
	Expire  string `json:"expire,omitempty"`
	End     string `json:"end,omitempty"`
	// Fingerprint hashes the source's records between two offsets.
	Fingerprint string `json:"fingerprint,omitempty"`

	// Visible is a rollup of only those rows that the party in visible_to may read.
	Visible     string `json:"visible,omitempty"`
	VisibleAsOf string `json:"visible_as_of,omitempty"`
	// Gather adds a range of an index's rows to a rollup, or to its base.
	Gather string `json:"gather,omitempty"`
	// Documents has the rows of a rollup or a stored view as its events give them.
	Documents string `json:"documents,omitempty"`
	// Note is the trigger function that tells stored views of changed rows. It is made when one first reads the table.
	Note string `json:"note,omitempty"`
	// Script gives the statements that make the objects of one generation of a view.
	Script string `json:"script,omitempty"`
	// Others are the objects that only the generated SQL uses.
	Others []string `json:"others,omitempty"`
}

// Kinds lists the kinds of event that these objects give, in the order of a row's life.
func (o Objects) Kinds() []Event {
	if o.Documents != "" {
		return []Event{Upserted, Deleted}
	}
	return slices.DeleteFunc([]Event{Created, Exercised, Archived}, func(event Event) bool { return o.Events[event].Rows == "" })
}

// Views names a view, and its counterpart that holds only the rows of the transaction's scope.
type Views struct {
	Rows   string `json:"rows"`
	Scoped string `json:"scoped"`
}

// DatabaseIndex is one that a generation gets when it has caught up.
type DatabaseIndex struct {
	// Keys is what follows the table's name in CREATE INDEX.
	Keys string `json:"keys"`
	// Unordered stands in for Keys when nearly every row has one value in Column.
	Column    string `json:"column,omitempty"`
	Unordered string `json:"unordered,omitempty"`
	// Substitutes stand in for either when a value is too long for a B-tree.
	Substitutes []string `json:"substitutes,omitempty"`
	// ForEvents is set when only a subscribed index needs it.
	ForEvents bool `json:"for_events,omitempty"`
}

// The columns that the views of an index have beside those that users see.
const (
	// GenerationColumn tells its generations apart.
	GenerationColumn = "_generation"
	// AudienceColumn is the id of the row's readers and observers in the table audiences.
	AudienceColumn = "_audience"
	// KeyColumn is contract_key(_contract_id), and TieColumn is tie_break(_contract_id). A shape has them if that is its key.
	KeyColumn = "_key"
	TieColumn = "_tie"
)

// ItemColumn is the reserved column of a shape that has Items.
const ItemColumn = "_item"
