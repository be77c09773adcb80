package harness

import (
	_ "embed"
	"sync"
)

var (
	//go:embed hold.sql
	holdWatermark string
	//go:embed seed.sql
	makeSeed string
	//go:embed recreate.sql
	recreateFunctions string
)

// RecreateStore drops PQS's schema and creates an empty store, as an operator does
// before PQS reads the ledger again. The dialect is the default unless an option says otherwise.
func (p *Project) RecreateStore(options ...Option) {
	p.t.Helper()
	p.Store().Close()
	p.Owner.Exec("DROP SCHEMA " + Schema + " CASCADE")
	p.kind = storeKind{}
	for _, option := range options {
		option(&p.kind)
	}
	p.store = sync.OnceValues(p.openStore)
	p.Store()
	p.GrantReading()
}

// IngestAboveWatermark is Ingest that leaves the watermark where it is.
func (p *Project) IngestAboveWatermark(transactions ...Transaction) {
	p.t.Helper()
	p.Store()
	p.Owner.Exec(holdWatermark)
	p.Ingest(transactions...)
	p.Owner.Exec("DROP FUNCTION __hold CASCADE")
}

// PublishWatermark moves the watermark to the last stored transaction.
func (p *Project) PublishWatermark() {
	p.t.Helper()
	p.Owner.Exec("SELECT __publish_watermark()")
}

// Seed gives an empty store the contracts that a transaction creates, as PQS holds
// them when it starts from the active contracts at that offset.
func (p *Project) Seed(transaction Transaction) {
	p.t.Helper()
	// The contracts of a seed come from many transactions, so their node ids may repeat.
	var nodes []int
	for _, event := range transaction.Events {
		nodes = append(nodes, event.NodeID)
	}
	p.IngestAboveWatermark(Tx(transaction.Offset, transaction.Events...))
	p.Owner.Exec("UPDATE __events SET event_id.node_id = ($1::integer[])[(event_id).node_id + 1]", nodes)
	p.Owner.Exec(makeSeed)
}

// TryUpgradePQS drops PQS's functions and view without CASCADE and creates them
// again, as an upgrade of PQS does. Grants on the view go with it.
func (p *Project) TryUpgradePQS() error { return p.Owner.TryExec(recreateFunctions) }
