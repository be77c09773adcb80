package refresh_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	plainIous = `name = "ious"
source = "lifecycle"
version = 1
where = '.template_fqn == "app:Main:Iou"'

[select]
amount = 'decimal(.payload.amount)'
`
	contractIDs = "SELECT _contract_id FROM cindex.ious ORDER BY 1"
)

func createWithFee(id string) harness.Event {
	return harness.Create(iou, id, `{"amount": "1", "fee": "2"}`)
}

// operable is an index that has read c1, its archive, c2 and c3, up to offset 40.
var operable = harness.Prepared(func(p *harness.Project) {
	p.Ingest(harness.Tx(10, createWithFee("c1")), harness.Tx(20, harness.Archive(iou, "c1")), harness.Tx(30, createWithFee("c2")), harness.Tx(40, createWithFee("c3")))
	p.Install(plainIous)
	p.Refresh()
})

// operated returns a refreshed project with its files.
func operated(t *testing.T) *harness.Project {
	t.Helper()
	t.Parallel()
	p := harness.New(t, operable)
	p.Install(plainIous)
	return p
}

// expectCommand runs a command line, which must exit with code and print each text on either stream.
func expectCommand(t *testing.T, p *harness.Project, line string, code int, texts ...string) {
	t.Helper()
	got := p.TryRun(strings.Split(line, " ")...)
	if got.Code != code {
		t.Fatalf("%s: want status %d: %s", line, code, got)
	}
	for _, text := range texts {
		if !strings.Contains(got.Stdout+got.Stderr, text) {
			t.Errorf("%s: want %q: %s", line, text, got)
		}
	}
}
