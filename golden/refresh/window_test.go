package refresh_test

import (
	"fmt"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const iou = "app:Main:Iou"

// filter returns a lifecycle filter over iou with further top-level keys and the given columns.
func filter(name, keys, columns string) string {
	return fmt.Sprintf("name = %q\nsource = \"lifecycle\"\nversion = 1\nwhere = '.template_fqn == %q'\n%s\n[select]\n%s\n",
		name, iou, keys, columns)
}

const amountColumn = `amount = 'decimal(.payload.amount)'`

func create(id, amount string) harness.Event {
	return harness.Create(iou, id, fmt.Sprintf(`{"amount": %q}`, amount))
}
