package ledger

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Name is a template's or interface's full name, package:Module:Entity.
type Name string

// Package is the package's name, which spans all its versions.
func (n Name) Package() string {
	name, _, _ := strings.Cut(string(n), ":")
	return name
}

func (n Name) validate(field string) error {
	if parts := strings.Split(string(n), ":"); len(parts) != 3 || slices.Contains(parts, "") {
		return fmt.Errorf("%s is %.100q; write it as package:Module:Entity", field, n)
	}
	return nil
}

// Validate reports the first thing that a transaction lacks.
func (t *Transaction) Validate() error {
	switch {
	case t.Offset < 1:
		return errors.New("offset is missing or below 1")
	case t.Seed && slices.ContainsFunc(t.Events, func(e Event) bool { return e.Kind != Created }):
		return errors.New("a seed holds only created events")
	case t.ID == "" && !t.Seed:
		return errors.New("transaction_id is missing")
	case t.EffectiveAt.IsZero() && !t.Seed:
		return errors.New("effective_at is missing")
	case t.Events == nil:
		return errors.New("events is missing")
	}
	for i := range t.Events {
		if err := t.Events[i].Validate(); err != nil {
			return fmt.Errorf("event %d: %w", i+1, err)
		}
	}
	return nil
}

// Validate reports the first thing that an event lacks.
func (e *Event) Validate() error {
	if e.ContractID == "" {
		return errors.New("contract_id is missing")
	}
	if err := e.Template.validate("template_fqn"); err != nil {
		return err
	}
	switch e.Kind {
	case Created, Assigned:
		return e.validateCreate()
	case Exercised:
		return e.validateExercise()
	case Archived, Unassigned:
		return nil
	}
	return fmt.Errorf("type is %.100q; use created, exercised, archived, assigned or unassigned", e.Kind)
}

func (e *Event) validateCreate() error {
	if e.Payload == nil {
		return errors.New("payload is missing")
	}
	seen := map[Name]bool{e.Template: true}
	for _, view := range e.Views {
		if err := view.Interface.validate("interface_fqn"); err != nil {
			return err
		}
		if seen[view.Interface] {
			return fmt.Errorf("the contract lists %s twice", view.Interface)
		}
		seen[view.Interface] = true
	}
	return nil
}

func (e *Event) validateExercise() error {
	switch {
	case e.Choice == "":
		return errors.New("choice is missing")
	case e.Argument == nil:
		return errors.New("argument is missing")
	case e.Result == nil:
		return errors.New("result is missing")
	}
	return e.ChoiceOwner().validate("interface_fqn")
}
