package scan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

const exercised = "exercised_event"

// An event is a node of a transaction, or a contract of a snapshot.
type event struct {
	Type        string          `json:"event_type"`
	ContractID  string          `json:"contract_id"`
	TemplateID  string          `json:"template_id"`
	PackageName string          `json:"package_name"`
	Payload     json.RawMessage `json:"create_arguments"`
	Signatories []string        `json:"signatories"`
	Observers   []string        `json:"observers"`
	InterfaceID string          `json:"interface_id"`
	Choice      string          `json:"choice"`
	Argument    json.RawMessage `json:"choice_argument"`
	Result      json.RawMessage `json:"exercise_result"`
	Consuming   bool            `json:"consuming"`
	Actors      []string        `json:"acting_parties"`
	Children    []string        `json:"child_event_ids"`

	lastDescendant int32
}

func (e *event) validate() error {
	switch {
	case e.ContractID == "" || e.PackageName == "" || strings.Count(e.PackageName+e.TemplateID, ":") != 2:
		return errors.New("it lacks a contract_id, a package_name or a template_id of three parts")
	case e.InterfaceID != "" && strings.Count(e.InterfaceID, ":") != 2:
		return errors.New("its interface_id does not have three parts")
	case e.Type == exercised && (e.Choice == "" || e.Argument == nil):
		return errors.New("it lacks its choice or its argument")
	case e.Type != exercised && e.Payload == nil:
		return errors.New("it is no exercise, and has no create_arguments")
	}
	return nil
}

// entityOf drops the package from a name or an id.
func entityOf(name string) string {
	_, entity, _ := strings.Cut(name, ":")
	return entity
}

// toLedger leaves the package's version empty, because Scan does not give it.
func (e *event) toLedger(node int32, iface ledger.Name) ledger.Event {
	packageID, entity, _ := strings.Cut(e.TemplateID, ":")
	out := ledger.Event{NodeID: node, ContractID: e.ContractID, Template: ledger.Name(e.PackageName + ":" + entity), PackageID: packageID}
	if e.Type != exercised {
		out.Kind, out.Payload, out.Signatories, out.Observers = ledger.Created, e.Payload, e.Signatories, e.Observers
		return out
	}
	out.Kind, out.Interface, out.Choice, out.Consuming = ledger.Exercised, iface, e.Choice, e.Consuming
	out.Argument, out.Result, out.Controllers, out.LastDescendant = e.Argument, e.Result, e.Actors, e.lastDescendant
	if out.Result == nil {
		out.Result = json.RawMessage("null")
	}
	return out
}

// flaw says why an event's values are not data, or is empty.
func (e *event) flaw() string { return cmp.Or(flawOf(e.Payload), flawOf(e.Argument), flawOf(e.Result)) }

var escapedNUL = regexp.MustCompile(`[^\\](\\\\)*\\u0000`)

// flawOf knows the {"error", "value"} that Scan sends, with status 200, for a value that it cannot render.
func flawOf(value json.RawMessage) string {
	if bytes.Contains(value, []byte(`\u0000`)) && escapedNUL.Match(value) {
		return "it holds U+0000, which PostgreSQL cannot store"
	}
	var members map[string]json.RawMessage
	var text string
	if !bytes.Contains(value, []byte(`"error"`)) || json.Unmarshal(value, &members) != nil || len(members) != 2 ||
		members["value"] == nil || json.Unmarshal(members["error"], &text) != nil || text == "" {
		return ""
	}
	return fmt.Sprintf("%.300s", text)
}
