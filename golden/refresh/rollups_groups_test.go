package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestGroupsOfNullsAndJSON(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	apply(p, "name = 'tags'\nsource = 'active'\nversion = 2\nwhere = '.template_fqn == \""+iou+"\"'\n"+
		"[select]\ntag = '.payload.tag'\namount = 'decimal(.payload.amount)? // null'\n"+
		"[rollups.tagged]\ngroup_by = ['tag']\nvalues = { n = 'count()', priced = 'count(amount)', total = 'sum(amount)', most = 'max(amount)' }\n")
	var creates []harness.Event
	for i, payload := range []string{
		`{"tag": null, "amount": "1"}`, `{"amount": "2"}`, `{"tag": "NULL"}`,
		`{"tag": {"x": 1.0, "y": []}, "amount": "4"}`, `{"tag": {"y": [], "x": 1.00}, "amount": "8"}`,
		`{"tag": "1", "amount": "16"}`, `{"tag": 1, "amount": "32"}`, `{"tag": 1}`,
	} {
		creates = append(creates, harness.Create(iou, string(rune('a'+i)), payload))
	}
	const all = "SELECT jsonb_typeof(tag), n, priced, total, most FROM cindex.tagged ORDER BY total"
	p.Ingest(harness.Tx(10, creates...))
	p.Refresh()
	p.Expect(all, "NULL|2|2|3|2", "object|2|2|12|8", "string|1|1|16|16", "number|2|1|32|32", "string|1|0|NULL|NULL")

	p.Ingest(harness.Tx(20, harness.Archive(iou, "b"), harness.Archive(iou, "c"), harness.Archive(iou, "e"), harness.Archive(iou, "g")))
	p.Refresh()
	p.Expect(all, "NULL|1|1|1|1", "object|1|1|4|4", "string|1|1|16|16", "number|1|0|NULL|NULL")
}
