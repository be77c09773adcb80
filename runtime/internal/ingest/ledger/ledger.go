// Package ledger is the transaction model that every source of the local store
// produces, and the JSON Lines recording that holds it in a file.
package ledger

import (
	"encoding/json"
	"slices"
	"time"
)

// Transaction is one ledger update, as one participant saw it.
type Transaction struct {
	Offset          int64     `json:"offset"`
	ID              string    `json:"transaction_id"`
	EffectiveAt     time.Time `json:"effective_at"`
	WorkflowID      string    `json:"workflow_id,omitempty"`
	PaidTrafficCost *int64    `json:"paid_traffic_cost,omitempty"`
	Synchronizer    string    `json:"synchronizer_id,omitempty"`
	// RecordTime is by default EffectiveAt.
	RecordTime time.Time `json:"record_time,omitzero"`
	Events     []Event   `json:"events"`
	// Seed marks a line of a recording that is no transaction, and lists contracts that were live where the recording begins.
	Seed bool `json:"seed,omitempty"`
	// Pruned marks a line of a recording that has only the contracts which outlived its transaction, as in a pruned PQS.
	Pruned bool `json:"pruned,omitempty"`

	// Origin says where it was read, such as "ledger.jsonl:12", for messages.
	Origin string `json:"-"`
	// Checkpoint is where its source continues after it, in the source's own terms.
	// The store commits the two together.
	Checkpoint json.RawMessage `json:"-"`
}

// IsProgress reports whether the element is no transaction, and only moves the source's checkpoint.
func (t *Transaction) IsProgress() bool { return t.Offset == 0 && t.Checkpoint != nil }

// Reassigns reports whether the update assigns or unassigns contracts.
func (t *Transaction) Reassigns() bool {
	return slices.ContainsFunc(t.Events, func(e Event) bool { return e.Kind == Assigned || e.Kind == Unassigned })
}

// Kind tells the sorts of event apart.
type Kind string

// The kinds of event. A consuming exercise is its own archive, so Archived
// occurs only in streams that have no exercises.
const (
	Created   Kind = "created"
	Exercised Kind = "exercised"
	Archived  Kind = "archived"
	// Assigned brings a contract to a synchronizer, with all that its create had, and Unassigned takes it from one.
	Assigned   Kind = "assigned"
	Unassigned Kind = "unassigned"
)

// Event is one node of a transaction. Template and the package fields describe
// the concrete template, also when the choice belongs to an interface.
type Event struct {
	NodeID int32 `json:"node_id"`
	// Offset is where a contract in a seed was really created; 0 means the transaction's.
	Offset         int64    `json:"offset,omitempty"`
	Kind           Kind     `json:"type"`
	ContractID     string   `json:"contract_id"`
	Template       Name     `json:"template_fqn"`
	PackageVersion string   `json:"package_version,omitempty"`
	PackageID      string   `json:"package_id,omitempty"`
	Witnesses      []string `json:"witnesses,omitempty"`

	// Synchronizer is by default the transaction's.
	Synchronizer        string `json:"synchronizer_id,omitempty"`
	ReassignmentCounter int64  `json:"reassignment_counter,omitempty"`
	// CreatedAt is the time of an assigned contract's create.
	CreatedAt time.Time `json:"created_at,omitzero"`

	// Of a create or an assignment.
	Payload           json.RawMessage `json:"payload,omitempty"`
	Signatories       []string        `json:"signatories,omitempty"`
	Observers         []string        `json:"observers,omitempty"`
	Views             []View          `json:"interface_views,omitempty"`
	Key               json.RawMessage `json:"contract_key,omitempty"`
	KeyHash           []byte          `json:"contract_key_hash,omitempty"`
	Metadata          []byte          `json:"metadata,omitempty"`
	CreationPackageID string          `json:"creation_package_id,omitempty"`
	// Inactive is the source's own word that the create does not enter the active set.
	Inactive bool `json:"-"`
	// Late says that the contract was created before this transaction, so it may have been exercised already.
	Late bool `json:"-"`

	// Of an exercise.
	Interface      Name            `json:"interface_fqn,omitempty"`
	Choice         string          `json:"choice,omitempty"`
	Consuming      bool            `json:"consuming,omitempty"`
	Argument       json.RawMessage `json:"argument,omitempty"`
	Result         json.RawMessage `json:"result,omitempty"`
	Controllers    []string        `json:"controllers,omitempty"`
	LastDescendant int32           `json:"last_descendant_node_id,omitempty"`
}

// View is a contract seen through an interface. It has no value when the
// ledger failed to compute it.
type View struct {
	Interface Name            `json:"interface_fqn"`
	Value     json.RawMessage `json:"view"`
}

// Begins reports whether the event brings a contract with its payload.
func (e *Event) Begins() bool { return e.Kind == Created || e.Kind == Assigned }

// Archives reports whether the event ends its contract.
func (e *Event) Archives() bool {
	return e.Kind == Archived || e.Kind == Exercised && e.Consuming
}

// WitnessedOnly reports whether a create is Inactive, or lists witnesses, none of whom is a stakeholder.
func (e *Event) WitnessedOnly() bool {
	return e.Inactive || e.Kind == Created && len(e.Witnesses) > 0 && !slices.ContainsFunc(e.Witnesses, func(party string) bool {
		return slices.Contains(e.Signatories, party) || slices.Contains(e.Observers, party)
	})
}

// ChoiceOwner is the interface or template that declares an exercise's choice.
func (e *Event) ChoiceOwner() Name {
	if e.Interface != "" {
		return e.Interface
	}
	return e.Template
}

// Size estimates the bytes that the transaction holds in memory.
func (t *Transaction) Size() int {
	const eventOverhead = 500
	size := len(t.ID) + len(t.WorkflowID)
	for i := range t.Events {
		e := &t.Events[i]
		size += eventOverhead + len(e.ContractID) + len(e.Payload) + len(e.Key) + len(e.Metadata) + len(e.Argument) + len(e.Result)
		for _, view := range e.Views {
			size += len(view.Value)
		}
		for _, parties := range [][]string{e.Witnesses, e.Signatories, e.Observers, e.Controllers} {
			for _, party := range parties {
				size += len(party)
			}
		}
	}
	return size
}
