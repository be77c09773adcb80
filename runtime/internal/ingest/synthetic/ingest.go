package synthetic

import (
	"context"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
)

// adoptionLimit is how many of each template's newest contracts a run looks at.
const adoptionLimit = 1000

// Ingest writes a synthetic ledger to a local store, or continues the one there.
func Ingest(ctx context.Context, s *store.Store, options Options) (_ store.Result, err error) {
	defer func() { err = ledger.UnlessStopped(ctx, options.Follow, err) }()
	if err := options.Validate(); err != nil {
		return store.Result{}, err
	}
	writer := s.NewWriter(store.WriteOptions{})
	if err := writer.Claim(ctx); err != nil {
		return store.Result{}, err
	}
	// PQS knows a package's names before any contract uses them.
	if err := writer.Register(ctx, sample(options.Exchange)); err != nil {
		return store.Result{}, err
	}
	head, err := s.Head(ctx)
	if err != nil {
		return store.Result{}, err
	}
	g := newGenerator(options.Seed, head.Offset)
	g.exchange = options.Exchange
	for _, template := range g.resumable() {
		active, err := s.NewestActive(ctx, template, adoptionLimit)
		if err != nil {
			return store.Result{}, err
		}
		for _, created := range active {
			g.adopt(created)
		}
	}
	generating, stop := context.WithCancel(ctx)
	defer stop()
	return writer.Write(ctx, g.Stream(generating, options, head.EffectiveAt))
}
