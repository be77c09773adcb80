package model_test

import (
	"fmt"
	"slices"

	"github.com/cindex-project/cindex/runtime"
)

// checkActive compares an active index with the contracts that were live at its cursor.
func (h *history) checkActive(x *index, s runtime.IndexStatus) {
	rows := h.readRows(x, s)
	for _, r := range h.ledger.at(cursor(s)) {
		if r.live() && x.matches(r) && !r.bad() && !h.pqs.erased[r.key] && !h.pqs.redacted[r.key] {
			if !h.pqs.stranded[r.key] {
				h.checkRow(x, s, r, rows[r.key])
			}
			delete(rows, r.key)
		}
	}
	if len(rows) > 0 {
		h.fail(x, s, "it should not show the rows %+v", rows)
	}
}

// checkAgainstPQS compares an active index that has caught up with PQS's own active(). Carol's contracts are outside its where.
func (h *history) checkAgainstPQS(v version) {
	want := h.p.Owner.Rows(fmt.Sprintf(`SELECT contract_id FROM active('%s')
		WHERE payload ->> 'owner' <> 'carol' AND payload ->> 'amount' NOT LIKE 'bad%%'`, iou))
	// An erased contract stays out, and so may one that PQS once redacted, or that an operator had to end before PQS regained it.
	exempt := func(key string) bool {
		return h.pqs.erased[key] || h.pqs.restored[key] || h.pqs.stranded[key] && h.pqs.regained[key]
	}
	got := h.p.Rows("SELECT _contract_id FROM cindex." + v.name)
	h.same(v.name+" against active()", slices.DeleteFunc(got, exempt), slices.DeleteFunc(want, exempt))
}
