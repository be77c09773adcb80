package canton

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/corpus"
	"github.com/cindex-project/cindex/golden/internal/harness"
)

// Object is a JSON object.
type Object = map[string]any

// Element is a message of the update stream.
type Element struct {
	Offset int64
	JSON   []byte
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // JSON values always encode.
	return data
}

// Update wraps a value of a kind such as "OffsetCheckpoint".
func Update(kind string, offset int64, value Object) Element {
	value["offset"] = offset
	return Element{offset, encode(Object{"update": Object{kind: Object{"value": value}}})}
}

// Transaction is what a participant sends for a line of a ledger file.
func Transaction(tx harness.Transaction) Element {
	var events []Object
	synchronizer := "sync"
	for _, e := range tx.Events {
		synchronizer = cmp.Or(e.Synchronizer, synchronizer)
		if e.Type == "assigned" || e.Type == "unassigned" {
			return Update("Reassignment", tx.Offset, Object{
				"updateId": tx.ID, "recordTime": tx.EffectiveAt, "synchronizerId": synchronizer, "events": []Object{Reassigned(tx.Offset, e)},
			})
		}
		kind := map[string]string{"created": "CreatedEvent", "exercised": "ExercisedEvent", "archived": "ArchivedEvent"}[e.Type]
		events = append(events, Object{kind: Event(tx.Offset, e)})
	}
	return Update("Transaction", tx.Offset, Object{
		"updateId": tx.ID, "effectiveAt": tx.EffectiveAt, "recordTime": tx.EffectiveAt, "synchronizerId": synchronizer, "events": events, "traceContext": nil,
	})
}

// Reassigned is the event of an assignment or an unassignment. The other synchronizer is called "elsewhere".
func Reassigned(offset int64, e harness.Event) Object {
	body := Object{"source": "elsewhere", "target": "elsewhere", "reassignmentId": "r", "reassignmentCounter": e.Counter, "submitter": harness.Party}
	if e.Type == "assigned" {
		body["target"], body["createdEvent"] = e.Synchronizer, Event(offset, e)
		return Object{"JsAssignmentEvent": body}
	}
	maps.Copy(body, Event(offset, e))
	body["source"] = e.Synchronizer
	return Object{"JsUnassignedEvent": Object{"value": body}}
}

// InFlight is the entry in the active set of a contract that was created, and then unassigned.
func InFlight(created, unassigned harness.Event) Object {
	left := Reassigned(1, unassigned)["JsUnassignedEvent"].(Object)["value"]
	return Object{"contractEntry": Object{"JsIncompleteUnassigned": Object{"createdEvent": Event(1, created), "unassignedEvent": left}}}
}

// Event is the body of an event. An interface's package has its name with "id-of-" before it as its id.
func Event(offset int64, e harness.Event) Object {
	name, entity, _ := strings.Cut(e.Template, ":")
	body := Object{
		"offset": offset, "nodeId": e.NodeID, "contractId": e.ContractID, "templateId": e.PackageID + ":" + entity,
		"packageName": name, "witnessParties": e.Witnesses, "acsDelta": e.Type == "created" || e.Archives(),
	}
	if e.Type == "exercised" {
		body["choice"], body["choiceArgument"], body["exerciseResult"], body["interfaceId"] = e.Choice, e.Argument, e.Result, nil
		body["consuming"], body["actingParties"], body["lastDescendantNodeId"] = e.Consumes, e.Controllers, e.LastDescendant
		return body
	}
	var views []Object
	for _, view := range e.Views {
		status := Object{"code": 0, "message": ""}
		if string(view.View) == "null" {
			status = Object{"code": 9, "message": "the view failed"}
		}
		views = append(views, Object{"interfaceId": "id-of-" + view.Interface, "viewStatus": status, "viewValue": view.View})
	}
	body["createArgument"], body["signatories"], body["observers"], body["interfaceViews"] = e.Payload, e.Signatories, e.Observers, views
	body["createdAt"], body["representativePackageId"], body["contractKey"] = "2026-01-01T00:00:00Z", e.PackageID, nil
	return body
}

// Active is the entry of a contract in the active set.
func Active(offset int64, e harness.Event) Object {
	return Object{"contractEntry": Object{"JsActiveContract": Object{"createdEvent": Event(offset, e), "synchronizerId": cmp.Or(e.Synchronizer, "sync"), "reassignmentCounter": e.Counter}}}
}

// Recorded returns the elements of a file of real responses. Those of Canton 3.3 lack two members
// that later releases require. They get them here, acsDelta by whether a stakeholder is a witness.
func Recorded(t testing.TB, name string) (elements []Object) {
	whole := decode([]byte(harness.ReadFile(t, corpus.Path(t, "data", "ledger-api", name+".json"))))
	list, isList := whole.([]any)
	if !isList {
		list = []any{whole}
	}
	for _, element := range list {
		modernise(element)
		elements = append(elements, element.(Object))
	}
	return elements
}

func modernise(value any) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			modernise(element)
		}
	case Object:
		if value["witnessParties"] == nil {
			for _, member := range value {
				modernise(member)
			}
			return
		}
		if value["acsDelta"] == nil {
			stakeholders := string(encode([]any{value["signatories"], value["observers"]}))
			value["acsDelta"] = value["consuming"] == true
			for _, witness := range value["witnessParties"].([]any) {
				if strings.Contains(stakeholders, string(encode(witness))) {
					value["acsDelta"] = true
				}
			}
		}
		if value["createArgument"] != nil && value["representativePackageId"] == nil {
			value["representativePackageId"], _, _ = strings.Cut(value["templateId"].(string), ":")
		}
	}
}

// RecordedUpdates is Recorded for the update stream, with shift added to each update's offset.
func RecordedUpdates(t testing.TB, name string, shift int64) (elements []Element) {
	for _, element := range Recorded(t, name) {
		for kind, wrapped := range element["update"].(Object) {
			value := wrapped.(Object)["value"].(Object)
			offset, err := value["offset"].(json.Number).Int64()
			if err != nil {
				t.Fatal(err)
			}
			elements = append(elements, Update(kind, offset+shift, value))
		}
	}
	return elements
}
