package participant

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

const unknownVersion = "0.0.0"

// transaction converts a transaction or a reassignment.
func (r *reader) transaction(ctx context.Context, u *update) (ledger.Transaction, error) {
	tx := ledger.Transaction{
		Offset: u.Offset, ID: u.UpdateID, EffectiveAt: cmp.Or(u.EffectiveAt, u.RecordTime), RecordTime: u.RecordTime, Synchronizer: u.SynchronizerID,
		WorkflowID: u.WorkflowID, PaidTrafficCost: u.PaidTrafficCost, Events: make([]ledger.Event, 0, len(u.Events)), Origin: fmt.Sprint("offset ", u.Offset),
	}
	for _, one := range u.Events {
		var converted ledger.Event
		var err error
		switch {
		case one.CreatedEvent != nil:
			converted, err = r.event(ctx, ledger.Created, one.CreatedEvent)
		case one.ExercisedEvent != nil:
			converted, err = r.event(ctx, ledger.Exercised, one.ExercisedEvent)
		case one.ArchivedEvent != nil:
			converted, err = r.event(ctx, ledger.Archived, one.ArchivedEvent)
		case one.JsAssignmentEvent != nil:
			converted, err = r.stay(ctx, ledger.Assigned, one.JsAssignmentEvent)
		case one.JsUnassignedEvent != nil:
			converted, err = r.event(ctx, ledger.Unassigned, &one.JsUnassignedEvent.Value)
		default:
			continue
		}
		if err != nil {
			return tx, err
		}
		converted.Late, tx.EffectiveAt = u.imports() && converted.Begins(), cmp.Or(tx.EffectiveAt, converted.CreatedAt)
		tx.Events = append(tx.Events, converted)
	}
	// A purge is a repair too, and none of its events has a time.
	if tx.Reassigns() || u.imports() {
		tx.EffectiveAt = cmp.Or(tx.EffectiveAt, time.Unix(0, 0))
	}
	slices.SortStableFunc(tx.Events, func(a, b ledger.Event) int { return cmp.Compare(a.NodeID, b.NodeID) })
	if err := tx.Validate(); err != nil {
		return tx, fmt.Errorf("the participant's update at offset %d is incomplete: %w", u.Offset, err)
	}
	return tx, nil
}

// stay converts an assignment or an active contract.
func (r *reader) stay(ctx context.Context, kind ledger.Kind, h *holder) (ledger.Event, error) {
	converted, err := r.event(ctx, kind, &h.CreatedEvent)
	converted.Inactive, converted.Synchronizer, converted.ReassignmentCounter = false, cmp.Or(h.SynchronizerID, h.Target), h.ReassignmentCounter
	return converted, err
}

func (r *reader) event(ctx context.Context, kind ledger.Kind, e *event) (ledger.Event, error) {
	id, entity, _ := strings.Cut(e.TemplateID, ":")
	described, err := r.describe(ctx, id)
	if err != nil {
		return ledger.Event{}, err
	}
	converted := ledger.Event{
		Kind: kind, Offset: e.Offset, NodeID: e.NodeID, ContractID: e.ContractID, Witnesses: e.WitnessParties,
		Template: ledger.Name(e.PackageName + ":" + entity), PackageID: id, PackageVersion: cmp.Or(described.Version, unknownVersion),
		Payload: e.CreateArgument, Key: e.ContractKey, Signatories: e.Signatories, Observers: e.Observers,
		Inactive: e.AcsDelta != nil && !*e.AcsDelta, CreatedAt: e.CreatedAt, Synchronizer: e.Source, ReassignmentCounter: e.ReassignmentCounter,
		Choice: e.Choice, Consuming: e.Consuming, Argument: e.ChoiceArgument, Result: e.ExerciseResult,
		Controllers: e.ActingParties, LastDescendant: e.LastDescendantNodeID,
	}
	if len(e.ContractKeyHash) > 0 {
		converted.KeyHash = e.ContractKeyHash
	}
	if kind == ledger.Exercised && converted.Result == nil {
		converted.Result = json.RawMessage("null")
	}
	if e.InterfaceID != "" {
		if converted.Interface, err = r.interfaceName(ctx, e.InterfaceID); err != nil {
			return converted, err
		}
	}
	converted.Views, err = r.views(ctx, e)
	return converted, err
}

func (r *reader) views(ctx context.Context, e *event) (views []ledger.View, err error) {
	for _, v := range e.InterfaceViews {
		name, err := r.interfaceName(ctx, v.InterfaceID)
		if err != nil {
			return nil, err
		}
		if v.ViewStatus.Code != 0 {
			v.ViewValue = nil
			r.Logger.Warn("the participant could not compute a view; the contract is stored without it", "contract_id", e.ContractID, "interface", name)
		}
		views = append(views, ledger.View{Interface: name, Value: v.ViewValue})
	}
	return views, nil
}

// interfaceName puts the package's name in place of its id, where anything tells it.
func (r *reader) interfaceName(ctx context.Context, identifier string) (ledger.Name, error) {
	id, entity, _ := strings.Cut(identifier, ":")
	described, err := r.describe(ctx, id)
	return ledger.Name(cmp.Or(described.Name, r.scope.packageOf[entity], id) + ":" + entity), err
}

// describe returns the zero Package for one that is neither configured nor readable.
func (r *reader) describe(ctx context.Context, id string) (Package, error) {
	described, known := r.packages[id]
	if known {
		return described, nil
	}
	if r.ReadPackage != nil {
		data, err := r.client.fetch(ctx, "/v2/packages/"+url.PathEscape(id), nil)
		if err == nil {
			described, err = r.ReadPackage(data)
		} else if !hasStatus(err, http.StatusNotFound) && !hasStatus(err, http.StatusForbidden) && !hasStatus(err, http.StatusBadRequest) {
			return described, err
		}
		if err != nil {
			r.Logger.Warn("cannot read a package, so its version is stored as "+unknownVersion+"; list it in [sources.ledger.packages]",
				"package_id", id, "error", err.Error())
		}
	}
	r.packages[id] = described
	return described, nil
}
