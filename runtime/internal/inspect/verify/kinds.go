package verify

// A feed is one of PQS's read functions, with its event type and the column of its event id.
type feed struct{ Function, Event, ID string }

// A kind is how the rows of one source come from PQS's records.
type kind struct {
	feeds []feed
	// byPosition is set when a row's key is its offset and node, and not its contract alone.
	byPosition bool
	// holdsContracts is set when an archive ends a row.
	holdsContracts bool
	// expect returns each set of rows and rejects that the records of one key may rightly have given.
	expect func(c *checker, records []object, stored object) [][]object
	// prunable reports whether pruning can have taken the records of a stored row or reject.
	prunable func(c *checker, row object, stored []object) bool
}

// recordType names PQS's type for the kind's records.
func (k kind) recordType() string {
	if k.byPosition {
		return "exercise"
	}
	return "contract"
}

var (
	createsFeed   = feed{"creates", "created", "create_event_id"}
	archivesFeed  = feed{"archives", "archived", "archive_event_id"}
	exercisesFeed = feed{"exercises", "exercised", "exercise_event_id"}
)

var kinds = map[string]kind{
	"lifecycle": {feeds: []feed{createsFeed, archivesFeed}, holdsContracts: true, expect: expectContract, prunable: contractPrunable},
	"active":    {feeds: []feed{createsFeed, archivesFeed}, holdsContracts: true, expect: expectActive, prunable: contractPrunable},
	"creates":   {feeds: []feed{createsFeed}, expect: expectCreate, prunable: eventPrunable},
	"archives":  {feeds: []feed{archivesFeed}, expect: expectArchive, prunable: eventPrunable},
	"exercises": {feeds: []feed{exercisesFeed}, byPosition: true, expect: expectExercise, prunable: eventPrunable},
}

func eventPrunable(c *checker, row object, _ []object) bool {
	return row.number("_offset") <= c.held.lost
}

// rejected is the key that marks a reject. Its value is the event type.
const rejected = "_rejected"

func expectExercise(c *checker, records []object, _ object) [][]object {
	return [][]object{c.evaluate(records[0]).outcome()}
}

// identity returns the columns that rows and rejects share.
func (d *document) identity() object {
	r := d.record
	readers := []string{"signatories"}
	if r.text("event_type") == "exercised" {
		readers = append(readers, "witnesses", "controllers")
	}
	if r.text("event_type") != "exercised" || r.is("consuming") {
		readers = append(readers, "observers")
	}
	return object{
		"_offset": r.get("offset"), "_node_id": r.get("node_id"), "_contract_id": r.get("contract_id"),
		"_template_fqn": r.get("template_fqn"), "_readers": r.parties(readers...),
	}
}

func (d *document) reject() object {
	return d.identity().with(object{rejected: d.record.get("event_type"), "_failed_column": d.failure})
}

func (d *document) row() object {
	row := d.identity().with(d.values)
	row["_effective_at"] = d.record.get(d.record.text("event_type") + "_effective_at")
	row["_transaction_id"] = d.record.get("_transaction_id")
	row["_observers"] = encode(append([]string{}, decode[[]string](d.record["observers"])...))
	return row
}
