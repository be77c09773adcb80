package model_test

import (
	"fmt"
	"slices"
)

// checkAgainstPQS compares an active index that is current with PQS's own active(). Carol's contracts are outside its where.
func (h *history) checkAgainstPQS(v version) {
	want := h.source.Owner.Rows(fmt.Sprintf(`SELECT contract_id FROM active('%s')
		WHERE payload ->> 'owner' <> 'carol' AND payload ->> 'amount' NOT LIKE 'bad%%'`, iou))
	want = slices.DeleteFunc(want, func(key string) bool { return h.pqs.erased[key] })
	h.same(v.name+" against active()", h.p.Rows("SELECT _contract_id FROM cindex."+v.name), want)
}
