package participant

import (
	"encoding/json"
	"log/slog"
	"reflect"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// convert reads an update whose events have the given kinds and fields, beside those that every event needs.
func convert(t *testing.T, events ...string) (ledger.Transaction, error) {
	t.Helper()
	text := `{"offset": 7, "updateId": "u", "recordTime": "2030-01-01T00:00:00Z", "events": [` + strings.Join(events, ",") + `]}`
	text = strings.ReplaceAll(text, "COIN", `"offset": 7, "contractId": "c", "packageName": "bank", "templateId": "p1:Bank:Coin", "createArgument": {}`)
	var u update
	if err := json.Unmarshal([]byte(text), &u); err != nil {
		t.Fatal(err)
	}
	r := &reader{Options: Options{Logger: slog.New(slog.DiscardHandler)}, packages: map[string]Package{"p2": {"tokens", "1.0.0"}}}
	return r.transaction(t.Context(), &u)
}

func TestEventsComeInNodeOrderWithPackageNames(t *testing.T) {
	tx, err := convert(t,
		`{"CreatedEvent": {COIN, "nodeId": 1, "acsDelta": false, "interfaceViews": [
			{"interfaceId": "p2:Token:Holding", "viewValue": {}}, {"interfaceId": "p3:Other:Broken", "viewStatus": {"code": 9}, "viewValue": {}}]}}`,
		`{"ExercisedEvent": {COIN, "nodeId": 0, "lastDescendantNodeId": 1, "choice": "Split", "choiceArgument": {}}}`)
	if err != nil || len(tx.Events) != 2 {
		t.Fatal(tx, err)
	}
	exercise, create := tx.Events[0], tx.Events[1]
	if exercise.Kind != ledger.Exercised || string(exercise.Result) != "null" || tx.EffectiveAt.Year() != 2030 {
		t.Errorf("%+v at %v", exercise, tx.EffectiveAt)
	}
	views := []ledger.View{{Interface: "tokens:Token:Holding", Value: json.RawMessage("{}")}, {Interface: "p3:Other:Broken"}}
	if create.Template != "bank:Bank:Coin" || create.PackageVersion != unknownVersion || !create.Inactive || !reflect.DeepEqual(create.Views, views) {
		t.Errorf("%+v", create)
	}
}

func TestAReassignmentEndsOneStayAndBeginsAnActiveOne(t *testing.T) {
	tx, err := convert(t, `{"JsUnassignedEvent": {"value": {COIN}}}`, `{"JsAssignmentEvent": {"createdEvent": {COIN, "nodeId": 1, "acsDelta": false}}}`)
	if err != nil || len(tx.Events) != 2 || tx.Events[0].Kind != ledger.Unassigned || tx.Events[1].Kind != ledger.Assigned || tx.Events[1].Inactive {
		t.Errorf("%+v, %v", tx.Events, err)
	}
}

func TestAnIncompleteUpdateIsRefused(t *testing.T) {
	if _, err := convert(t, `{"CreatedEvent": {COIN, "contractId": ""}}`); err == nil || !strings.Contains(err.Error(), "offset 7") {
		t.Error(err)
	}
}
