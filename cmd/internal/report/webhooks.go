package report

import (
	"fmt"

	"github.com/cindex-project/cindex/runtime"
)

// Webhooks returns a table of the webhooks, and what else there is to say about each.
func Webhooks(webhooks []runtime.WebhookStatus) string {
	rows, remarks := [][]string{{"WEBHOOK", "STATE", "PENDING", "DEAD", "DELIVERED", "LAG", "BEHIND"}}, ""
	for _, w := range webhooks {
		rows = append(rows, []string{w.Subscription, string(w.State), Number(&w.Pending), Number(&w.Dead), Number(&w.Delivered), Number(&w.Lag), duration(&w.LagSeconds)})
		if w.Message != "" {
			remarks += fmt.Sprintf("%s: %s\n", w.Subscription, printable(w.Message))
		}
	}
	if remarks != "" {
		remarks = "\n" + remarks
	}
	return table("", rows) + remarks
}
