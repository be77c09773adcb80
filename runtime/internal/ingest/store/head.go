package store

import (
	"context"
	"fmt"
	"sort"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// Head is the last stored transaction, published or not. It is zero in an empty store.
type Head struct {
	Offset      int64
	EffectiveAt time.Time
	// ID is empty for a seed.
	ID string

	ix, eventPK, prunedOffset int64
	writerID, dialect         string
}

// Head says where a source should continue.
func (s *Store) Head(ctx context.Context) (head Head, err error) {
	err = s.inSchema(ctx, func(tx pgx.Tx) error {
		head, err = scanHead(tx.QueryRow(ctx, headSQL))
		return err
	})
	return head, err
}

func scanHead(row pgx.Row) (head Head, err error) {
	var at pgtype.Timestamptz
	err = row.Scan(&head.ix, &head.Offset, &at, &head.eventPK, &head.prunedOffset, &head.writerID, &head.ID, &head.dialect)
	head.EffectiveAt = at.Time
	return head, err
}

// skipStored returns the transactions past the head. The others must be the
// ones already stored, except where pruning has left nothing to compare with.
func (w *Writer) skipStored(ctx context.Context, transactions []ledger.Transaction) ([]ledger.Transaction, error) {
	head, err := w.store.Head(ctx)
	if err != nil {
		return nil, err
	}
	w.result.LatestOffset = head.Offset
	old := sort.Search(len(transactions), func(i int) bool { return transactions[i].Offset > head.Offset })
	if old == 0 {
		return transactions, nil
	}
	if w.id != "" {
		return nil, errSuperseded
	}
	stored, err := w.store.transactionIDs(ctx, transactions[:old])
	if err != nil {
		return nil, err
	}
	for _, tx := range transactions[:old] {
		id, found := stored[tx.Offset]
		isSeed := found && !id.Valid
		isPruned := !found && tx.Offset <= head.prunedOffset
		if id.String != tx.ID && !isSeed && !isPruned {
			return nil, fmt.Errorf("%s: the store reaches offset %d and does not hold transaction %.100q at offset %d, "+
				"so this is another ledger; load each ledger into its own database", tx.Origin, head.Offset, tx.ID, tx.Offset)
		}
		w.result.Skipped++
	}
	return transactions[old:], nil
}

func (s *Store) transactionIDs(ctx context.Context, transactions []ledger.Transaction) (map[int64]pgtype.Text, error) {
	offsets := make([]int64, len(transactions))
	for i, tx := range transactions {
		offsets[i] = tx.Offset
	}
	ids := map[int64]pgtype.Text{}
	var offset int64
	var id pgtype.Text
	err := s.inSchema(ctx, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `SELECT "offset", transaction_id FROM __transactions WHERE "offset" = ANY ($1)`, offsets)
		_, err := pgx.ForEachRow(rows, []any{&offset, &id}, func() error {
			ids[offset] = id
			return nil
		})
		return err
	})
	return ids, err
}

// TransactionBefore returns the transaction that is some way back from the last at or before an offset. It is zero if there is none.
func (s *Store) TransactionBefore(ctx context.Context, through, back int64) (offset int64, id string, err error) {
	const query = `SELECT coalesce(max("offset"), 0), coalesce(max(transaction_id), '')
		FROM (SELECT * FROM __transactions WHERE "offset" <= $1 ORDER BY "offset" DESC OFFSET $2 LIMIT 1) found`
	err = s.inSchema(ctx, func(tx pgx.Tx) error { return tx.QueryRow(ctx, query, through, back).Scan(&offset, &id) })
	return offset, id, err
}

// HasTransaction reports whether one with that id is stored.
func (s *Store) HasTransaction(ctx context.Context, id string) (has bool, err error) {
	err = s.inSchema(ctx, func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM __transactions WHERE transaction_id = $1)", id).Scan(&has)
	})
	return has, err
}

// EachLive visits the id of every contract that is active.
func (s *Store) EachLive(ctx context.Context, visit func(id string) error) error {
	return s.inSchema(ctx, func(tx pgx.Tx) error {
		var id string
		rows, _ := tx.Query(ctx, "SELECT contract_id FROM __contracts WHERE archived_at_ix IS NULL AND NOT divulged_only") // ForEachRow returns the error.
		_, err := pgx.ForEachRow(rows, []any{&id}, func() error { return visit(id) })
		return err
	})
}

// NewestActive returns the ids and payloads of a template's newest active contracts.
func (s *Store) NewestActive(ctx context.Context, template ledger.Name, limit int) (active []ledger.Event, err error) {
	err = s.inSchema(ctx, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, activeSQL, template, limit) // CollectRows returns the error.
		active, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (ledger.Event, error) {
			created := ledger.Event{Kind: ledger.Created, Template: template}
			err := row.Scan(&created.ContractID, &created.Payload)
			return created, err
		})
		return err
	})
	return active, err
}
