package harness

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Party signs, witnesses and controls every built event, unless the test says otherwise.
const Party = "alice"

// Transaction is one line of a ledger file.
type Transaction struct {
	Offset      int64     `json:"offset"`
	ID          string    `json:"transaction_id"`
	EffectiveAt time.Time `json:"effective_at"`
	Events      []Event   `json:"events"`
}

// Event is a create, an exercise or an archive. Its methods return changed copies.
type Event struct {
	NodeID         int      `json:"node_id"`
	Type           string   `json:"type"`
	ContractID     string   `json:"contract_id"`
	Template       string   `json:"template_fqn"`
	PackageName    string   `json:"package_name,omitempty"`
	PackageVersion string   `json:"package_version,omitempty"`
	PackageID      string   `json:"package_id,omitempty"`
	Witnesses      []string `json:"witnesses,omitzero"`

	Synchronizer string    `json:"synchronizer_id,omitempty"`
	Counter      int       `json:"reassignment_counter,omitempty"`
	CreatedAt    time.Time `json:"created_at,omitzero"`

	Payload     json.RawMessage `json:"payload,omitempty"`
	Signatories []string        `json:"signatories,omitzero"`
	Observers   []string        `json:"observers,omitzero"`
	Views       []View          `json:"interface_views,omitzero"`

	Interface      string          `json:"interface_fqn,omitempty"`
	Choice         string          `json:"choice,omitempty"`
	Consumes       *bool           `json:"consuming,omitempty"`
	Argument       json.RawMessage `json:"argument,omitempty"`
	Result         json.RawMessage `json:"result,omitempty"`
	Controllers    []string        `json:"controllers,omitzero"`
	LastDescendant *int            `json:"last_descendant_node_id,omitempty"`
}

// View is what a created contract shows through an interface.
type View struct {
	Interface string          `json:"interface_fqn"`
	View      json.RawMessage `json:"view"`
}

// Tx builds the synthetic transaction "tx-OFFSET", effective OFFSET seconds after
// 2026-01-01T00:00:00Z. Its events are the nodes 0, 1, 2 and so on.
func Tx(offset int64, events ...Event) Transaction {
	events = append([]Event{}, events...)
	for node := range events {
		events[node].NodeID = node
		if events[node].Type == "exercised" && events[node].LastDescendant == nil {
			events[node].LastDescendant = new(node)
		}
	}
	at := time.Date(2026, 1, 1, 0, 0, int(offset), 0, time.UTC)
	return Transaction{Offset: offset, ID: fmt.Sprintf("tx-%d", offset), EffectiveAt: at, Events: events}
}

// Create builds the create of a "package:Module:Entity" with a JSON payload.
func Create(template, contractID, payload string) Event {
	return Event{
		Type: "created", Template: template, ContractID: contractID, Payload: json.RawMessage(payload),
		Signatories: []string{Party}, Observers: []string{}, Witnesses: []string{Party}, Views: []View{},
	}.Version("1.0.0")
}

// Exercise builds a non-consuming exercise with a JSON argument and result.
func Exercise(template, choice, contractID, argument, result string) Event {
	return Event{
		Type: "exercised", Template: template, Choice: choice, ContractID: contractID, Consumes: new(false),
		Argument: json.RawMessage(argument), Result: json.RawMessage(result),
		Controllers: []string{Party}, Witnesses: []string{Party},
	}.Version("1.0.0")
}

// Archive builds an archive with no exercise, as a flat transaction has it.
func Archive(template, contractID string) Event {
	return Event{Type: "archived", Template: template, ContractID: contractID}
}

// On sets the synchronizer of an event.
func (e Event) On(synchronizer string) Event {
	e.Synchronizer = synchronizer
	return e
}

// AssignedTo turns a create into the assignment of its contract, which was created as 2026 began.
func (e Event) AssignedTo(synchronizer string, counter int) Event {
	e.Type, e.Synchronizer, e.Counter, e.CreatedAt = "assigned", synchronizer, counter, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	return e
}

// Unassign builds an unassignment.
func Unassign(template, contractID, synchronizer string, counter int) Event {
	return Event{Type: "unassigned", Template: template, ContractID: contractID, Synchronizer: synchronizer, Counter: counter, Witnesses: []string{Party}}.Version("1.0.0")
}

// Version sets the version of the event's package.
func (e Event) Version(version string) Event {
	e.PackageName, _, _ = strings.Cut(e.Template, ":")
	e.PackageVersion, e.PackageID = version, e.PackageName+"-"+version
	return e
}

// WithView adds an interface's JSON view to a create.
func (e Event) WithView(iface, view string) Event {
	e.Views = append(slices.Clip(e.Views), View{iface, json.RawMessage(view)})
	return e
}

// SignedBy sets the signatories of a create, and makes them its witnesses.
func (e Event) SignedBy(parties ...string) Event {
	e.Signatories, e.Witnesses = parties, parties
	return e
}

// ObservedBy sets the observers of a create.
func (e Event) ObservedBy(parties ...string) Event {
	e.Observers = parties
	return e
}

// WitnessedBy sets the witnesses. A create that no stakeholder witnesses is only divulged.
func (e Event) WitnessedBy(parties ...string) Event {
	e.Witnesses = parties
	return e
}

// ControlledBy sets the controllers of an exercise.
func (e Event) ControlledBy(parties ...string) Event {
	e.Controllers = parties
	return e
}

// Consuming makes an exercise archive its contract.
func (e Event) Consuming() Event {
	e.Consumes = new(true)
	return e
}

// Through makes an exercise one of an interface's choice.
func (e Event) Through(iface string) Event {
	e.Interface = iface
	return e
}

// Archives reports whether the event ends its contract.
func (e Event) Archives() bool { return e.Type == "archived" || e.Consumes != nil && *e.Consumes }
