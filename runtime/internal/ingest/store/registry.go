package store

import (
	"context"
	"maps"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// registration is a package, type or choice that the store knows by a key. It
// is held as the call that finds or creates that key.
type registration struct {
	call string
	args [3]any
}

// registry caches keys. A key never changes and is never removed.
type registry map[registration]int64

func packageOf(e *ledger.Event) registration {
	return registration{"SELECT __register_package($1, $2, $3)", [3]any{e.Template.Package(), e.PackageVersion, e.PackageID}}
}

func templateOf(e *ledger.Event) registration {
	return registration{"SELECT __register_type($1, 'template')", [3]any{e.Template}}
}

func interfaceOf(e *ledger.Event, name ledger.Name) registration {
	return registration{"SELECT __register_interface($1, $2)", [3]any{e.Template, name}}
}

func choiceOf(e *ledger.Event) registration {
	return registration{"SELECT __register_choice($1, $2, $3)", [3]any{e.ChoiceOwner(), e.Choice, e.Consuming}}
}

func choiceOwnerOf(e *ledger.Event) registration {
	if e.Interface != "" {
		return interfaceOf(e, e.Interface)
	}
	return templateOf(e)
}

func registrationsOf(e *ledger.Event) []registration {
	needs := []registration{templateOf(e)}
	switch e.Kind {
	case ledger.Created, ledger.Assigned:
		needs = append(needs, packageOf(e))
		for _, view := range e.Views {
			needs = append(needs, interfaceOf(e, view.Interface))
		}
	case ledger.Exercised:
		needs = append(needs, packageOf(e), choiceOwnerOf(e), choiceOf(e))
	}
	return needs
}

// missing lists, in order of first use, what the transactions need and the cache lacks.
func (r registry) missing(transactions []ledger.Transaction) (needs []registration) {
	listed := map[registration]bool{}
	for _, tx := range transactions {
		for i := range tx.Events {
			for _, need := range registrationsOf(&tx.Events[i]) {
				if _, known := r[need]; !known && !listed[need] {
					listed[need] = true
					needs = append(needs, need)
				}
			}
		}
	}
	return needs
}

// Register makes the names that the transactions use known to readers, as a
// package upload does, and stores none of their rows.
func (w *Writer) Register(ctx context.Context, transactions []ledger.Transaction) error {
	if err := w.expectReassignments(ctx, transactions); err != nil {
		return err
	}
	return w.register(ctx, w.keys.missing(transactions))
}

func (w *Writer) register(ctx context.Context, needs []registration) error {
	if len(needs) == 0 {
		return nil
	}
	found := registry{}
	err := w.store.exclusively(ctx, func(tx pgx.Tx) error {
		var calls pgx.Batch
		for _, need := range needs {
			calls.Queue(need.call, need.arguments()...).QueryRow(func(row pgx.Row) error {
				var key int64
				err := row.Scan(&key)
				found[need] = key
				return err
			})
		}
		return tx.SendBatch(ctx, &calls).Close()
	})
	if err == nil {
		maps.Copy(w.keys, found)
	}
	return err
}

func (r registration) arguments() (args []any) {
	for _, arg := range r.args {
		if arg != nil {
			args = append(args, arg)
		}
	}
	return args
}
