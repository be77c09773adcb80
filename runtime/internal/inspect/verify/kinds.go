package verify

import "github.com/cindex-project/cindex/sqlgen/catalog"

// A feed is one of PQS's read functions, with its event type and the column of its event id.
type feed struct{ Function, Event, ID string }

// departures is the feed of contracts that have left their last synchronizer. They end as archives do, and no filter evaluates them.
var departures = feed{"departures", "archived", "archive_event_id"}

// A kind is how the rows of one source come from PQS's records.
type kind struct {
	feeds []feed
	// byPosition is set when a row's key is its offset and node, and not its contract alone.
	byPosition bool
	// transactions is set when those are the records.
	transactions bool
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

// feeds are in the order of a contract's life.
var feeds = []feed{{"creates", "created", "create_event_id"}, {"exercises", "exercised", "exercise_event_id"}, {"archives", "archived", "archive_event_id"}}

// kindOf picks, by what the catalog says of a shape, the rules that its rows are recomputed by.
func kindOf(shape catalog.Shape, objects catalog.Objects) kind {
	k := kind{byPosition: shape.Records != "creates", transactions: shape.Records == "transactions", holdsContracts: shape.EndedBy != "", prunable: eventPrunable}
	for _, f := range feeds {
		if _, read := objects.Events[catalog.Event(f.Event)]; read {
			k.feeds = append(k.feeds, f)
		}
	}
	switch {
	case shape.HidesEnded:
		k.expect, k.prunable = expectActive, contractPrunable
	case k.holdsContracts:
		k.expect, k.prunable = expectContract, contractPrunable
	case k.byPosition:
		k.expect = expectExercise
	case shape.StoresArchives:
		k.expect = expectArchive
	default:
		k.expect = expectCreate
	}
	return k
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
	if r.text("event_type") == "exercised" || d.witnessed {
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
