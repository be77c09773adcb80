package graphql

import (
	"context"
	"slices"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// The indexes that `cindex init --ledger-wide` installs.
const (
	contractsIndex = "ledger_contracts"
	exercisesIndex = "ledger_exercises"
)

// The columns behind the fields of Contract and of Exercise.
var (
	contractColumns = map[string]string{
		"contractId": "_contract_id", "templateId": "_template_fqn", "payload": "payload", "contractKey": "contract_key",
		"signatories": "signatories", "observers": "observers", "createdOffset": "_created_at_offset",
		"createdAt": "_created_effective_at", "archivedOffset": "_archived_at_offset", "archivedAt": "_effective_at",
	}
	exerciseColumns = map[string]string{
		"offset": "_offset", "nodeId": "_node_id", "effectiveAt": "_effective_at", "transactionId": "_transaction_id",
		"contractId": "_contract_id", "templateId": "_template_fqn", "choiceName": "choice", "consuming": "consuming",
		"actingParties": "controllers", "argument": "argument", "result": "result",
	}
)

func (e *execution) ledgerWide(ctx context.Context, field *selection) (any, error) {
	if e.schema.tables[contractsIndex] == nil || e.schema.tables[exercisesIndex] == nil {
		return nil, refuse(notInstalled, "%s needs the indexes %s and %s: run `cindex init --ledger-wide`, then compile, migrate and refresh",
			field.name, contractsIndex, exercisesIndex)
	}
	switch field.name {
	case "activeContracts":
		documents, err := e.contracts(ctx, field, true)
		return objects(documents, contractOf), err
	case "contract":
		documents, err := e.contracts(ctx, field, false)
		if len(documents) == 0 {
			return nil, err
		}
		return contractOf(&documents[0]), nil
	case "contractLifecycle":
		return e.lifecycle(ctx, field)
	case "partyActivity":
		return e.events(ctx, field)
	case "exercises":
		documents, err := e.scan(ctx, field, stream{index: exercisesIndex, prefix: "_", fields: selected(field, exerciseColumns)})
		return objects(documents, exerciseOf), err
	case "templateStats":
		return e.templateStats(ctx, field)
	}
	return e.health(ctx, field)
}

func selected(field *selection, columns map[string]string) (names []string) {
	for _, child := range field.children {
		if column, ok := columns[child.name]; ok {
			names = append(names, column)
		}
	}
	return names
}

// narrowing returns the tests that the arguments of a ledger-wide field ask for.
func narrowing(field *selection) (all query.All) {
	for _, pair := range [][2]string{{"party", "_readers"}, {"templateId", "_template_fqn"}, {"contractId", "_contract_id"}, {"choiceName", "choice"}} {
		if value := field.args[pair[0]]; value != nil {
			all = append(all, query.Test{Field: pair[1], Operator: query.Equal, Operand: value})
		}
	}
	return all
}

var statusColumns = []string{"_archived_at_offset", "_divulged_only"}

func (e *execution) contracts(ctx context.Context, field *selection, live bool) ([]document, error) {
	fields := slices.Concat(selected(field, contractColumns), statusColumns)
	return e.scan(ctx, field, stream{index: contractsIndex, prefix: "_", fields: fields, live: live})
}

func (d document) status() string {
	switch {
	case !isNull(d["_archived_at_offset"]):
		return "archived"
	case string(d["_divulged_only"]) == "true":
		return "divulged"
	}
	return "active"
}

func contractOf(d *document) object {
	return func(field *selection) any {
		switch {
		case field.name == "status":
			return d.status()
		case field.name == "cursor":
			return d.position("_").cursor()
		case field.name == "archivedAt" && d.status() != "archived":
			return nil
		}
		return (*d)[contractColumns[field.name]]
	}
}

func exerciseOf(d *document) object {
	return func(field *selection) any {
		if field.name == "cursor" {
			return d.position("_").cursor()
		}
		return (*d)[exerciseColumns[field.name]]
	}
}

func (e *execution) lifecycle(ctx context.Context, field *selection) (object, error) {
	request, err := field.request()
	if err != nil {
		return nil, err
	}
	request.Filter, request.Fields = narrowing(field), slices.Concat(statusColumns, []string{"_template_fqn"})
	_, documents, err := e.read(ctx, contractsIndex, request)
	if len(documents) == 0 {
		return nil, err
	}
	values := map[string]any{"contractId": field.args["contractId"], "templateId": documents[0]["_template_fqn"], "currentStatus": documents[0].status()}
	if field.selects("events") {
		values["events"], err = e.events(ctx, field)
	}
	return fixed(values), err
}
