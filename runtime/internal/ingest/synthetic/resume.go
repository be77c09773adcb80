package synthetic

import (
	"encoding/json"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// resumable lists the templates whose active contracts adopt can take over.
func (g *Generator) resumable() []ledger.Name {
	names := []ledger.Name{amuletTemplate, preapprovalTemplate, licenceTemplate, ansEntryTemplate}
	if g.exchange {
		return append(names, orderTemplate)
	}
	return names
}

// adopt takes over an active contract of an earlier run, so that wallets carry
// on and no validator gets a second licence. It ignores any other contract.
func (g *Generator) adopt(e ledger.Event) {
	if o := (order{contract: contract{e.ContractID, e.Template}}); e.Template == orderTemplate && json.Unmarshal(e.Payload, &o) == nil {
		g.rest(o)
	}
	var payload object
	var fields struct {
		Owner, Receiver, Validator, User, Name string
		Amount                                 struct{ InitialAmount amount }
	}
	if json.Unmarshal(e.Payload, &payload) != nil || payload["dso"] != dso || json.Unmarshal(e.Payload, &fields) != nil {
		return
	}
	c := contract{e.ContractID, e.Template}
	switch e.Template {
	case amuletTemplate:
		g.keep(fields.Owner, holding{c, fields.Amount.InitialAmount})
	case preapprovalTemplate:
		g.preapprovals[fields.Receiver] = c
	case licenceTemplate:
		g.licences[fields.Validator] = licence{c, payload}
	case ansEntryTemplate:
		if len(g.entries) < maxEntries && isLocal(fields.User) {
			g.entries = append(g.entries, ansEntry{c, fields.User, fields.Name})
		}
	}
}
