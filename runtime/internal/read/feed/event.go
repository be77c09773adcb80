package feed

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
	contract "github.com/cindex-project/cindex/sqlgen/catalog"
)

// Kind says what an event reports.
type Kind string

// The kinds of event. Rewound says that the index's events after its offset were undone, and Retracted that those of one row were.
const (
	Created   Kind = "created"
	Exercised Kind = "exercised"
	Archived  Kind = "archived"
	Rewound   Kind = "rewound"
	Retracted Kind = "retracted"
	Upserted  Kind = "upserted"
	Deleted   Kind = "deleted"
)

// kinds is indexed by stage.
var kinds = []Kind{Created, Exercised, Archived, Rewound, Retracted, Upserted, Deleted}

const (
	rewoundStage = query.Archived + 1 + iota
	retractedStage
	upsertedStage
	deletedStage
)

// Reason says why a row is gone. The log of corrections has "changed", "redacted", "discarded" and "reassigned".
type Reason string

const (
	// Unsubscribed means that the row is there, and the reader no longer reaches it.
	Unsubscribed Reason = "unsubscribed"
	redacted     Reason = "redacted"
)

// kindsOf lists the kinds of event that an index has, besides Rewound and Retracted.
func kindsOf(index *catalog.Index) []Kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(kind Kind) bool { return !slices.Contains(index.Events(), contract.Event(kind)) })
}

func (k Kind) stage() query.Stage { return query.Stage(slices.Index(kinds, k)) }

// Event is the envelope that every face sends.
type Event struct {
	// ID has only letters, digits, "-" and "_". It is the same in every subscription to an index.
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Reason is set when the row is gone, and there is then no Document.
	Reason Reason `json:"reason,omitempty"`
	// Subscription is empty when the index was read directly.
	Subscription string `json:"subscription"`
	Index        string `json:"index"`
	// Feed is what ids call the index, if that is not its name.
	Feed          string  `json:"feed,omitempty"`
	Offset        int64   `json:"offset"`
	NodeID        int32   `json:"node_id"`
	TransactionID *string `json:"transaction_id"`
	EffectiveAt   *string `json:"effective_at"`
	ContractID    string  `json:"contract_id"`
	// Key tells a row of a view or a rollup from every other. Such a row has no contract.
	Key string `json:"key,omitempty"`
	// Item is the row's _item, in an index that has `each`.
	Item           *int32          `json:"item,omitempty"`
	TemplateFQN    string          `json:"template_fqn"`
	Parties        []string        `json:"parties"`
	ParticipantID  *string         `json:"participant_id"`
	SynchronizerID *string         `json:"synchronizer_id"`
	Document       json.RawMessage `json:"document"`
}

// RowName is the same for all events of one exercise, and is empty unless this one retracts it or gives it again.
func (e Event) RowName() string {
	if id, _ := parseID(e.ID); e.Kind == Retracted || e.Kind == Exercised && (id.revision > 0 || id.sweep > 0) {
		return rowKey(id.as(query.Exercised))
	}
	return ""
}

// JSON returns the envelope on one line, with no line end.
func (e Event) JSON() []byte {
	document := e.Document
	if e.Document = nil; document == nil {
		document = []byte("null")
	}
	// The document is added by hand, since it may be nested deeper than the encoder goes.
	out, _ := json.Marshal(e) // Strings and integers always encode.
	return append(append(bytes.TrimSuffix(out, []byte("null}")), document...), '}')
}

func (r *reading) envelope(l *track, id identity, h query.Happening) Event {
	event := Event{
		ID: id.String(), Kind: kinds[id.Stage], Subscription: l.subscription, Index: l.Name, Offset: id.Offset, NodeID: id.Node, ContractID: id.Contract,
		TransactionID: h.TransactionID, EffectiveAt: h.EffectiveAt, TemplateFQN: h.Template, Parties: h.Parties, Document: h.Document,
	}
	if id.Ordinal > 0 {
		event.Item = new(id.Ordinal - 1)
	}
	if l.index != nil && l.index.Shape.Records == "transactions" {
		event.ContractID = ""
	}
	if l.Logged {
		event.Key, event.ContractID = id.Contract, ""
	}
	if l.Feed != l.Name {
		event.Feed = l.Feed
	}
	if r.options.ParticipantID != "" {
		event.ParticipantID = new(r.options.ParticipantID)
	}
	return event
}

func (r *reading) rewound(l *track, number int, point int64) Event {
	event := r.envelope(l, identity{epoch: number, feed: l.Feed, Position: endOf(point)}, query.Happening{Parties: []string{}})
	event.NodeID = 0
	return event
}

// Kinds converts names to kinds, and nil to nil. Read refuses an unknown one.
func Kinds(names []string) (list []Kind) {
	for _, name := range names {
		list = append(list, Kind(name))
	}
	return list
}
