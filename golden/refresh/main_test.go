// Package refresh_test checks how windows stop, skip, wait and fall back.
package refresh_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const iou = "app:Main:Iou"

// filter returns a lifecycle filter over iou with further top-level keys and the given columns.
func filter(name, keys, columns string) string {
	return fmt.Sprintf("name = %q\nsource = \"lifecycle\"\nversion = 1\nwhere = '.template_fqn == %q'\n%s\n[select]\n%s\n",
		name, iou, keys, columns)
}

const amount = `amount = 'decimal(.payload.amount)'`

func create(id, amount string) harness.Event {
	return harness.Create(iou, id, fmt.Sprintf(`{"amount": %q}`, amount))
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q does not mention %q", text, part)
		}
	}
}
