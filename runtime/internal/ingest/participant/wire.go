package participant

import (
	"cmp"
	"encoding/json"
	"time"
)

// message is an element of either stream, or the error that ends one. Unknown kinds leave it empty.
type message struct {
	refusal
	Update struct {
		Transaction, Reassignment, OffsetCheckpoint *struct{ Value update }
	}
	ContractEntry struct {
		// JsIncompleteAssigned is left out: it does not say that the contract is still active.
		JsActiveContract       *holder
		JsIncompleteUnassigned *struct{ UnassignedEvent event }
	}
	StreamContinuationToken string
}

// transaction returns the message's transaction or reassignment, or nil.
func (m *message) transaction() *update {
	if wrapped := cmp.Or(m.Update.Transaction, m.Update.Reassignment); wrapped != nil {
		return &wrapped.Value
	}
	return nil
}

// A holder is an active contract or an assignment.
type holder struct {
	CreatedEvent           event
	SynchronizerID, Target string
	ReassignmentCounter    int64
}

type update struct {
	Offset                               int64
	UpdateID, WorkflowID, SynchronizerID string
	SynchronizerTimes                    []struct {
		SynchronizerID string
		RecordTime     time.Time
	}
	EffectiveAt, RecordTime time.Time
	PaidTrafficCost         *int64
	Events                  []struct {
		CreatedEvent, ExercisedEvent, ArchivedEvent *event
		JsAssignmentEvent                           *holder
		JsUnassignedEvent                           *struct{ Value event }
	}
}

// imports reports whether the update brings contracts that were created elsewhere. Such a one has the earliest record time that there is.
func (u *update) imports() bool { return u.RecordTime.IsZero() }

type event struct {
	Offset                              int64
	NodeID                              int32
	ContractID, TemplateID, PackageName string
	WitnessParties                      []string
	AcsDelta                            *bool

	CreateArgument, ContractKey json.RawMessage
	ContractKeyHash             []byte
	Signatories, Observers      []string
	InterfaceViews              []view
	CreatedAt                   time.Time

	// Of an unassignment.
	Source              string
	ReassignmentCounter int64

	InterfaceID, Choice            string
	ChoiceArgument, ExerciseResult json.RawMessage
	Consuming                      bool
	ActingParties                  []string
	LastDescendantNodeID           int32
}

type view struct {
	InterfaceID string
	ViewStatus  struct{ Code int }
	ViewValue   json.RawMessage
}

// object is a JSON object of a request.
type object = map[string]any

func encode(value any) []byte {
	data, _ := json.Marshal(value) // Text and numbers always encode.
	return data
}

func identifierFilter(kind string, value object) object {
	return object{"identifierFilter": object{kind: object{"value": value}}}
}

func interfaceFilter(name string) object {
	return identifierFilter("InterfaceFilter", object{"interfaceId": "#" + name, "includeInterfaceView": true})
}

// eventFormat reads as every hosted party when parties is empty.
func eventFormat(parties []string, filters ...object) object {
	cumulative, byParty := object{"cumulative": filters}, object{}
	format := object{"filtersByParty": byParty, "verbose": false}
	for _, party := range parties {
		byParty[party] = cumulative
	}
	if len(parties) == 0 {
		format["filtersForAnyParty"] = cumulative
	}
	return format
}

// updatesRequest has no end when through is nil.
func updatesRequest(format object, after int64, through *int64) []byte {
	request := object{"beginExclusive": after, "updateFormat": object{
		"includeTransactions":  object{"transactionShape": "TRANSACTION_SHAPE_LEDGER_EFFECTS", "eventFormat": format},
		"includeReassignments": format,
	}}
	if through != nil {
		request["endInclusive"] = *through
	}
	return encode(request)
}
