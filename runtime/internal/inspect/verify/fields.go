package verify

import (
	"slices"

	"github.com/cindex-project/cindex/grammar"
)

// judged are the fields that decide which rows a record gives and fill their reserved columns, whatever the filter reads.
var judged = []string{
	"contract_id", "template_fqn", "payload_type", "redaction_id", "divulged_only", "consuming",
	"signatories", "observers", "witnesses", "controllers",
	"create_event_id", "created_at_ix", "created_at_offset", "archived_at_offset",
	"created_effective_at", "archived_effective_at", "exercised_effective_at",
}

// fieldsRead returns the fields of a record that a filter can read.
func fieldsRead(filter *grammar.Filter) []grammar.Field {
	trees := []grammar.Node{filter.Where.Tree}
	if filter.Each != nil {
		trees = append(trees, filter.Each.Tree)
	}
	for _, column := range filter.Columns {
		trees = append(trees, column.Expression.Tree)
	}
	return slices.DeleteFunc(filter.Fields(), func(field grammar.Field) bool {
		return !slices.ContainsFunc(trees, func(tree grammar.Node) bool { return grammar.Reads(tree, field.Name) })
	})
}

func names(fields []grammar.Field, keep func(grammar.Field) bool) (kept []string) {
	for _, field := range fields {
		if keep(field) {
			kept = append(kept, field.Name)
		}
	}
	return kept
}
