package verify

import "slices"

// The kinds here evaluate one event of a contract. A squash or a seed may have moved its create since.

// readings returns what the event's records may have given, as documents without the values that cannot be known.
// Before is what unmoved gave, if the create has moved.
func (c *checker) readings(records []object, event string, stored object) (documents []*document, before object) {
	first := records[0]
	looks := []object{nil}
	var changes []object
	if event == "created" {
		changes = []object{unarchived(first), archivedAtOnce(first)}
		looks = append(looks, changes[0])
	}
	origin, moved := c.originOf(first, stored)
	if moved {
		before = unmoved(origin, stored)
		change := before
		if event == "created" {
			change = elsewhere(before)
		}
		looks, changes = append(looks, change), append(changes, change)
	}
	for i, look := range looks {
		d := c.choose(records, event, look)
		if i > 0 && d.good() && documents[0].good() {
			continue
		}
		if d.good() {
			d = c.settled(d, changes...)
		}
		documents = append(documents, d)
	}
	if moved && event == "created" && origin < c.Start {
		documents = append(documents, nil)
	}
	return documents, before
}

// outcome returns the row or the reject of a document.
func (d *document) outcome() []object {
	switch {
	case d == nil:
		return nil
	case d.good():
		return []object{d.row()}
	}
	return []object{d.reject()}
}

func expectCreate(c *checker, records []object, stored object) (outcomes [][]object) {
	if stored != nil {
		stored = stored.with(object{
			"_created_at_offset": stored.get("_offset"), "_created_node_id": stored.get("_node_id"), "_created_effective_at": stored.get("_effective_at"),
		})
	}
	documents, before := c.readings(records, "created", stored)
	for _, d := range documents {
		rows := d.outcome()
		if before != nil && rows != nil {
			if forgetCreate(rows[0]); c.Plan.Witnesses {
				delete(rows[0], "_readers") // A seed knows no witnesses but the stakeholders.
			}
		}
		outcomes = append(outcomes, rows)
	}
	return outcomes
}

func expectArchive(c *checker, records []object, _ object) (outcomes [][]object) {
	documents, _ := c.readings(records, "archived", nil)
	for _, d := range documents {
		outcomes = append(outcomes, d.outcome())
	}
	return outcomes
}

// expectActive gives the row of a contract's create, marked by its archive.
func expectActive(c *checker, records []object, stored object) (outcomes [][]object) {
	if records[0].is("divulged_only") {
		return [][]object{nil}
	}
	documents, before := c.readings(records, "created", stored)
	for _, d := range documents {
		rows := d.outcome()
		if d.good() {
			rows[0] = c.contractRow(d, nil)
			markArchived(rows[0], records)
		}
		if before != nil && rows != nil {
			forgetCreate(rows[0])
		}
		outcomes = append(outcomes, rows)
	}
	return outcomes
}

// markArchived ends a row if its contract's records have an archive or a departure, whatever the filter makes of that.
func markArchived(row object, records []object) {
	ending := slices.IndexFunc(records, func(record object) bool {
		return record.text("event_type") == "archived" || record.text("event_type") == "departed"
	})
	if ending < 0 {
		return
	}
	archive := records[ending]
	row["_archived_at_offset"], row["_offset"], row["_node_id"] = archive.get("offset"), archive.get("offset"), archive.get("node_id")
	row["_effective_at"], row["_transaction_id"] = archive.get("archived_effective_at"), archive.get("_transaction_id")
}
