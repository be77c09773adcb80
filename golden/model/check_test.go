package model_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/runtime"
)

func (h *history) fail(x *index, s runtime.IndexStatus, format string, args ...any) {
	h.t.Helper()
	status, _ := json.Marshal(s)
	h.t.Fatalf("%s: %s\nstatus: %s", x.name, fmt.Sprintf(format, args...), status)
}

// checkState checks the status of an index that has gone as far as it can.
func (h *history) checkState(x *index, s runtime.IndexStatus) {
	if s.State == "halted" {
		h.culprit(x, s)
	} else if s.State != "live" || cursor(s) != h.ledger.head() || s.Next != nil {
		h.fail(x, s, "want it live at %d", h.ledger.head())
	}
	// When the live contracts differ, no reader can tell whether the history that has been pruned since it last looked did too.
	x.incomplete = x.incomplete || x.endangered || (h.pqs.widened || h.pqs.intoPruned) && (h.pqs.lost != h.pqs.seenLost || h.pqs.unmarked)
	for _, missing := range s.Missing {
		if !x.incomplete || missing.Through > h.pqs.everLost {
			h.fail(x, s, "it claims to lack what was never lost")
		}
	}
}

// culprit returns the record that an index is right to halt on.
func (h *history) culprit(x *index, s runtime.IndexStatus) record {
	next := slices.IndexFunc(h.pqs.offsets, func(offset int64) bool { return offset > cursor(s) })
	for _, r := range h.ledger.records() {
		held := !h.pqs.gone[r.key] && !h.pqs.redacted[r.key] && !h.pqs.erased[r.key]
		if x.onError == "halt" && next >= 0 && r.began.offset == h.pqs.offsets[next] && x.matches(r) && r.bad() && held {
			return r
		}
	}
	h.fail(x, s, "the next transaction has no bad record")
	return record{}
}

// checkTable compares rows, rejects and counts with the ledger as it stood at the cursor.
func (h *history) checkTable(x *index, s runtime.IndexStatus) {
	h.checkRollups(x.version, true)
	rows, rejects := h.readRows(x, s), h.readRejects(x, s)
	if revived := h.revived(x); s.State == "live" && cursor(s) == h.ledger.head() && len(revived) > 0 {
		h.fail(x, s, "it is served without the live contracts %v", revived)
	}
	for _, r := range h.ledger.at(cursor(s)) {
		switch {
		case !x.matches(r) || h.pqs.redacted[r.key] || h.pqs.erased[r.key]:
		case r.bad():
			h.checkRejects(x, s, r, rejects[r.key])
			delete(rejects, r.key)
		case h.pqs.unprovable[r.key] && !x.holdsContracts() && h.lost(x, s, r) && h.pqs.gone[r.key]:
			// The row in its place, if any, is that of the record which the reset undid.
			h.checkHistoryFrom(x, s, r, row{})
		case x.source != "active" || r.live() && !h.pqs.gone[r.key]:
			h.checkRow(x, s, r, rows[r.key])
			h.checkHistoryFrom(x, s, r, rows[r.key])
			delete(rows, r.key)
		}
	}
	// An operator who accepts a gap keeps the rows before it, of which PQS can no longer say that a reset undid them.
	if len(s.Missing) > 0 {
		maps.DeleteFunc(rows, func(key string, got row) bool {
			return h.pqs.unprovable[key] && (!x.holdsContracts() || got.archived != "NULL" || got.divulged == "t")
		})
		maps.DeleteFunc(rejects, func(key string, _ []string) bool { return h.pqs.unprovable[key] })
	}
	if len(rows) > 0 || len(rejects) > 0 {
		h.fail(x, s, "it should not hold the rows %+v or the rejects %v", rows, rejects)
	}
}

func (h *history) readRows(x *index, s runtime.IndexStatus) map[string]row {
	lines, rows := h.p.Rows(x.query()), map[string]row{}
	for _, line := range lines {
		f := strings.Split(line, "|")
		rows[f[0]] = row{f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8]}
	}
	if len(rows) != len(lines) || s.Documents != int64(len(lines)) {
		h.fail(x, s, "it has %d rows for %d records", len(lines), len(rows))
	}
	return rows
}

func (h *history) readRejects(x *index, s runtime.IndexStatus) map[string][]string {
	lines := h.p.Rows(`SELECT contract_id, "offset" || ':' || node_id FROM cindex._rejects
		WHERE index_name = $1 ORDER BY "offset", node_id`, x.name)
	if s.Rejected != int64(len(lines)) {
		h.fail(x, s, "it has %d rejects", len(lines))
	}
	rejects := map[string][]string{}
	for _, line := range lines {
		key, place, _ := strings.Cut(line, "|")
		if x.source == "exercises" {
			key += "@" + place
		}
		rejects[key] = append(rejects[key], place)
	}
	return rejects
}

// lost reports whether PQS had lost some of a record before the index read it, and the status owns up to that.
func (h *history) lost(x *index, s runtime.IndexStatus, r record) bool {
	for _, missing := range s.Missing {
		covers := func(at position) bool {
			return (missing.After == nil || *missing.After < at.offset || h.pqs.hidReset) && at.offset <= missing.Through
		}
		if covers(r.began) || covers(r.last()) {
			return x.unread[r.key]
		}
	}
	return false
}

// checkRow takes the zero row for an absent one. Its values are always the ledger's, and so is whether it is
// live. Only what PQS lost before anyone could read it is unknown: a position, or a whole record that has ended.
func (h *history) checkRow(x *index, s runtime.IndexStatus, r record, got row) {
	want, gone := x.row(r), h.pqs.gone[r.key]
	if x.unlabelled[r.key] && got.label == "NULL" {
		want.label = "NULL"
	}
	// PQS will never archive a contract that it had pruned when a reset undid its archive, so that one has ended too.
	stranded := gone && (r.live() || h.pqs.stranded[r.key])
	if stranded || h.pqs.placeless[r.key] || h.lost(x, s, r) {
		if got == (row{}) && gone && x.unread[r.key] {
			return
		}
		if ended := stranded || r.ended.offset != 0; ended == (got.archived != "NULL") {
			want.event, want.offset, want.node, want.created, want.archived = got.event, got.offset, got.node, got.created, got.archived
		}
	}
	if got != want {
		h.fail(x, s, "%s is\n%+v, want\n%+v (unread %t, gone %t, moved %t)", r.key, got, want, x.unread[r.key], gone, h.pqs.moved[r.key])
	}
}

// checkHistoryFrom fails if an index or its rollup claims to cover a record that it does not count.
func (h *history) checkHistoryFrom(x *index, s runtime.IndexStatus, r record, got row) {
	claims := func(from *int64) bool { return from == nil || *from <= r.began.offset }
	if got == (row{}) && claims(s.HistoryFrom) {
		h.fail(x, s, "it claims to cover %s", r.key)
	}
	for _, u := range x.rollups {
		if !x.holdsContracts() && (got == row{} || got.label == "NULL") && claims(s.RollupHistoryFrom[u.name]) {
			h.fail(x, s, "%s claims to count %s", u.name, r.key)
		}
	}
}

func (h *history) checkRejects(x *index, s runtime.IndexStatus, r record, got []string) {
	if h.lost(x, s, r) || h.pqs.placeless[r.key] || h.pqs.unprovable[r.key] || r.live() && h.pqs.gone[r.key] && x.unread[r.key] {
		return
	}
	if x.source == "active" && r.divulged() && len(got) == 0 {
		return
	}
	want := []string{fmt.Sprintf("%d:%d", r.began.offset, r.began.node)}
	if r.ended.offset != 0 && x.source == "lifecycle" && !x.createsOnly && (len(got) > 1 || !h.pqs.stranded[r.key]) {
		want = append(want, fmt.Sprintf("%d:%d", r.ended.offset, r.ended.node))
	}
	if x.onError == "halt" {
		h.fail(x, s, "it did not halt on %s", r.key)
	} else if !slices.Equal(got, want) {
		h.fail(x, s, "%s is rejected at %v, want %v", r.key, got, want)
	}
}

// checkErased looks for redacted records in every generation, and among the rows set aside.
func (h *history) checkErased() {
	var amounts []string
	for _, r := range h.ledger.records() {
		if (h.pqs.redacted[r.key] || h.pqs.erased[r.key]) && !r.bad() {
			amounts = append(amounts, r.amount)
		}
	}
	if len(amounts) == 0 {
		return
	}
	// No two records have the same amount.
	places := h.p.Rows("SELECT format('SELECT amount FROM cindex_internal.%I', id) FROM cindex_internal.definitions")
	places = append(places, "SELECT (jsonb_path_query_first(to_jsonb(a), '$.*.amount'))::numeric FROM cindex_internal.set_aside AS a")
	query := fmt.Sprintf("SELECT * FROM (%s) AS held WHERE amount IN (%s)", strings.Join(places, " UNION ALL "), strings.Join(amounts, ", "))
	if held := h.p.Rows(query); len(held) > 0 {
		h.t.Fatalf("storage still holds the redacted amounts %v", held)
	}
}
