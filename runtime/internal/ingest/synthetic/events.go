package synthetic

import (
	"slices"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// contract is enough to exercise a choice on a contract.
type contract struct {
	id       string
	template ledger.Name
}

// choice is what to exercise. Its interface is empty for a template's own choice.
type choice struct {
	name      string
	via       ledger.Name
	consuming bool
}

var archive = choice{name: "Archive", consuming: true}

// emit appends an event and returns its place in the transaction.
func (g *Generator) emit(kind ledger.Kind, c contract) int {
	node, version := len(g.tx.Events), g.release.versionOf(c.template)
	g.tx.Events = append(g.tx.Events, ledger.Event{
		NodeID: int32(node), Kind: kind, ContractID: c.id, Template: c.template,
		PackageVersion: version, PackageID: digest(c.template.Package() + version), Witnesses: []string{g.actor},
	})
	return node
}

// create adds a contract that the DSO signs together with the given parties.
func (g *Generator) create(template ledger.Name, payload object, signatories, observers []string, views ...ledger.View) contract {
	c := contract{contractID(g.hex(32), g.hex(32)), template}
	node := g.emit(ledger.Created, c)
	e := &g.tx.Events[node]
	e.Payload, e.Views = encode(payload), views
	e.Signatories, e.Observers = append([]string{dso}, signatories...), observers
	for _, party := range slices.Concat(signatories, observers) {
		g.inform(party, node)
	}
	return c
}

// inform makes a party a witness of a node and of all that came after it, if the participant hosts that party.
func (g *Generator) inform(party string, node int) {
	for i := node; i < len(g.tx.Events) && isLocal(party); i++ {
		if e := &g.tx.Events[i]; !slices.Contains(e.Witnesses, party) {
			e.Witnesses = append(e.Witnesses, party)
		}
	}
}

// exercise adds a choice by the actor. The events that body adds are its descendants.
func (g *Generator) exercise(c contract, what choice, body func() (argument, result object)) {
	node := g.emit(ledger.Exercised, c)
	argument, result := body()
	e := &g.tx.Events[node]
	e.Choice, e.Interface, e.Consuming = what.name, what.via, what.consuming
	e.Argument, e.Result = encode(argument), encode(result)
	e.Controllers, e.LastDescendant = []string{g.actor}, int32(len(g.tx.Events)-1)
}

// leaf adds a choice that has no descendants and returns nothing.
func (g *Generator) leaf(c contract, what choice, argument object) {
	g.exercise(c, what, func() (object, object) { return argument, object{} })
}

func view(name ledger.Name, value object) ledger.View {
	return ledger.View{Interface: name, Value: encode(value)}
}
