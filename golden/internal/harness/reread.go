package harness

import "sync"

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
