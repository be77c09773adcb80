package verify

import (
	"bytes"
	"fmt"
	"slices"
)

// choose returns the one document of an event: the template's, or else the first view's.
// The records are read with changes applied.
func (c *checker) choose(records []object, event string, changes object) (chosen *document) {
	found := false
	for _, record := range records {
		if record.text("event_type") != event || (found && record.text("payload_type") != "template") {
			continue
		}
		if record = record.with(changes); c.outcomeOf(record).kept() {
			chosen, found = c.evaluate(record), true
		}
	}
	return chosen
}

// expectContract merges a contract's create and archive. PQS may have changed the create
// since it was read, so there is one outcome for each way that it can have looked.
func expectContract(c *checker, records []object, stored object) (outcomes [][]object) {
	first := records[0]
	create, archive := c.choose(records, "created", nil), c.choose(records, "archived", nil)
	creates := []*document{create}
	if first.has("archived_at_offset") && c.tellsEventsApart() {
		creates = append(creates, c.choose(records, "created", unarchived(first)))
	}
	origin, moved := c.originOf(first, stored)
	if moved && origin < c.Start {
		creates = append(creates, nil)
	}
	for _, create := range creates {
		outcomes = append(outcomes, c.contractRows(records, create, archive, nil))
	}
	if !moved {
		return outcomes
	}
	// A moved create can land on the node of its own archive, and one reject then stands for both.
	if create != nil && archive != nil && !create.good() && !archive.good() && samePlace(create.reject(), archive.reject()) {
		outcomes = append(outcomes, c.contractRows(records, nil, archive, nil))
	}
	before := unmoved(origin, stored)
	creates = append(creates, c.choose(records, "created", before.with(before.child("create_event_id"))))
	for _, archive := range []*document{archive, c.choose(records, "archived", before)} {
		for _, create := range creates {
			outcomes = append(outcomes, c.contractRows(records, create, archive, before))
		}
	}
	return outcomes
}

func samePlace(a, b object) bool {
	return a.number("_offset") == b.number("_offset") && a.number("_node_id") == b.number("_node_id")
}

func (c *checker) tellsEventsApart() bool {
	return c.Plan.SkipsArchives || slices.ContainsFunc(c.Plan.Columns, func(col column) bool { return col.CreatedName != "" })
}

// originOf says whether a squash or a seed has moved the create since it can have been read, and from where.
func (c *checker) originOf(record, stored object) (origin int64, moved bool) {
	origin, now := record.child("create_event_id").number("offset"), record.number("created_at_offset")
	// Pruning takes the first stay of a contract that has been reassigned, and leaves a later one in its place.
	seeded := record.number("created_at_ix") == 0 || record.is("_may_have_moved")
	// An assignment can come before the create.
	prunedAway := func(read int64) bool { return c.held.stays && read <= c.held.lost && read < now }
	if !stored.has("_created_at_offset") {
		return origin, seeded || origin < now || stored.has("_offset") && prunedAway(stored.number("_offset"))
	}
	read := stored.number("_created_at_offset")
	seeded = seeded || prunedAway(read)
	return min(origin, read), (read < now && (seeded || origin < now)) ||
		(read == now && seeded && (stored.has("_created_effective_at") || stored.has("_created_transaction_id")))
}

// unmoved gives other values to the fields that a squash or a seed rewrites.
func unmoved(origin int64, stored object) object {
	unknown := encode(-1)
	return object{
		"created_at_offset": encode(origin), "created_effective_at": stored.get("_created_effective_at"),
		"created_at_ix": unknown, "create_event_pk": unknown, "life_ix": encode("[-1,)"),
		"create_event_id": encode(object{"offset": encode(origin), "node_id": encode(stored.number("_created_node_id"))}),
	}
}

// elsewhere gives other values to what a create takes from the transaction and the node that it stands on.
func elsewhere(before object) object {
	unknown := encode("?")
	return before.with(before.child("create_event_id")).with(object{
		"witnesses": encode([]string{}), "transaction_id": unknown, "workflow_id": unknown, "synchronizer_id": unknown, "record_time": encode("0001-01-01T00:00:00+00:00"),
	})
}

// unarchived gives the archive fields of a create that is read while the contract is live.
func unarchived(record object) object {
	return object{
		"archive_event_pk": null, "archive_event_id": null, "archived_at_ix": null, "archived_at_offset": null,
		"archived_effective_at": null, "life_ix": encode(fmt.Sprintf("[%d,)", record.number("created_at_ix"))),
	}
}

// archivedAtOnce gives the archive fields of a create whose own transaction ends the contract.
func archivedAtOnce(record object) object {
	return object{
		"archive_event_pk": record.get("create_event_pk"), "archive_event_id": record.get("create_event_id"),
		"archived_at_ix": record.get("created_at_ix"), "archived_at_offset": record.get("created_at_offset"),
		"archived_effective_at": encode("1970-01-01T00:00:00+00:00"), "life_ix": encode("empty"),
	}
}

// settled returns the document without the values that any of the changes to its record would alter.
func (c *checker) settled(d *document, changes ...object) *document {
	values := d.values.with(nil)
	for _, change := range changes {
		other := c.evaluate(d.record.with(change))
		for name, value := range values {
			if other != nil && other.values[name] != nil && !bytes.Equal(value, other.values[name]) {
				delete(values, name)
			}
		}
	}
	return &document{record: d.record, values: values, witnessed: d.witnessed}
}

// contractRows returns a contract's rejects and its row. A column that cannot be
// known is left out. Before is what unmoved gave, if the create has moved.
func (c *checker) contractRows(records []object, create, archive *document, before object) (rows []object) {
	for _, d := range []*document{create, archive} {
		if d == nil || d.good() {
			continue
		}
		reject := d.reject()
		if d == create && before != nil {
			delete(reject, "_offset")
			delete(reject, "_node_id")
		}
		rows = append(rows, reject)
	}
	// A reset can remove the archive that a create showed when it was read.
	if create.good() && c.tellsEventsApart() {
		create = c.settled(create, unarchived(create.record), archivedAtOnce(create.record))
	}
	if create.good() && before != nil {
		create = c.settled(create, elsewhere(before))
	}
	if archive.good() && before != nil {
		archive = c.settled(archive, before)
	}
	if !create.good() && !archive.good() {
		return rows
	}
	row := c.contractRow(create, archive)
	markArchived(row, records)
	if before != nil {
		forgetCreate(row)
	}
	return append(rows, row)
}

func (c *checker) contractRow(create, archive *document) object {
	last, archivedAt, createdBy := create, null, "_transaction_id"
	if archive.good() {
		last, archivedAt, createdBy = archive, archive.record.get("offset"), "_created_transaction_id"
	}
	r := last.record
	row := last.row().with(object{
		"_archived_at_offset": archivedAt, "_divulged_only": encode(r.is("divulged_only")), "_create_kept": encode(create.good()),
		"_created_at_offset": r.get("created_at_offset"), "_created_node_id": r.child("create_event_id").get("node_id"),
		"_created_effective_at": r.get("created_effective_at"), "_created_transaction_id": r.get(createdBy),
	})
	for _, col := range c.Plan.Columns {
		switch {
		case col.CreatedName == "":
		case !create.good():
			row[col.CreatedName] = null
		case create.values[col.held()] != nil:
			row[col.CreatedName] = create.values[col.held()]
		}
	}
	return row
}

// forgetCreate leaves out what a row says of its create's transaction.
func forgetCreate(row object) {
	names := []string{"_created_at_offset", "_created_node_id", "_created_effective_at", "_created_transaction_id"}
	if !row.has("_archived_at_offset") {
		names = append(names, "_offset", "_node_id", "_effective_at", "_transaction_id")
	}
	for _, name := range names {
		delete(row, name)
	}
}

// contractPrunable holds for a contract that ended, or may have ended unseen, in lost history. Pruning spares the live ones.
func contractPrunable(c *checker, row object, stored []object) bool {
	// A reset lowers the mark, so the archive of a contract that was pruned can stand above it.
	if row.is("_divulged_only") || row.has("_archived_at_offset") {
		return row.number("_created_at_offset") <= c.held.lost
	}
	rejects := slices.ContainsFunc(stored, func(o object) bool { return o.has(rejected) })
	mayHaveEnded := rejects || c.cursor <= c.held.lost || c.cursor < c.held.oldest
	return mayHaveEnded && row.number("_offset") <= c.held.lost
}
