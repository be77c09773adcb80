// Package operations tests the operator's commands and the metrics, through the binary.
package operations

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	iou  = "app:Main:Iou"
	ious = `name = "ious"
source = "lifecycle"
version = 1
where = '.template_fqn == "app:Main:Iou"'

[select]
amount = 'decimal(.payload.amount)'
`
	contracts = "SELECT _contract_id FROM cindex.ious ORDER BY 1"
)

func create(id string) harness.Event { return harness.Create(iou, id, `{"amount": "1", "fee": "2"}`) }

// refreshed is an index that has read c1, its archive, c2 and c3, up to offset 40.
var refreshed = harness.Prepared(func(p *harness.Project) {
	p.Ingest(harness.Tx(10, create("c1")), harness.Tx(20, harness.Archive(iou, "c1")), harness.Tx(30, create("c2")), harness.Tx(40, create("c3")))
	p.Install(ious)
	p.Refresh()
})

// start returns a refreshed project with its files.
func start(t *testing.T) *harness.Project {
	t.Helper()
	t.Parallel()
	p := harness.New(t, refreshed)
	p.WriteFilters(ious)
	p.Compile()
	return p
}

// expect runs a command line, which must exit with code and print each text on either stream.
func expect(t *testing.T, p *harness.Project, line string, code int, texts ...string) {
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
