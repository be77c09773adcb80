package authoring_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const ious = `name = "ious"
source = "lifecycle"
version = 1
where = '.template_fqn == "app:Main:Iou"'

[select]
amount = 'decimal(.payload.amount)'
`

const amounts = "SELECT _offset, amount FROM cindex.ious ORDER BY 1"

func iouAt(offset int64, id, amount string) harness.Transaction {
	return harness.Tx(offset, harness.Create("app:Main:Iou", id, `{"amount": "`+amount+`"}`))
}

// expectOutcome checks the exit status and that each stream holds its text. An empty
// stdout must be empty; stderr may always hold logs.
func expectOutcome(t *testing.T, got harness.Outcome, code int, stdout, stderr string) {
	t.Helper()
	if got.Code != code || !strings.Contains(got.Stdout, stdout) || !strings.Contains(got.Stderr, stderr) ||
		stdout == "" && got.Stdout != "" {
		t.Errorf("want exit status %d, stdout with %q and stderr with %q; got %s", code, stdout, stderr, got)
	}
}
