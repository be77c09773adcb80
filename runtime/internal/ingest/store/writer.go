package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// analyzeAfter is the number of events from which a load refreshes the statistics.
const analyzeAfter = 5000

var errSuperseded = errors.New("the local store was reset, or another ingest took it over; run one ingest at a time")

// WriteOptions tunes one run of a writer.
type WriteOptions struct {
	// HoldWatermark writes rows without making them visible.
	HoldWatermark bool
	// Source names the service whose checkpoints the stream carries, such as "Scan".
	// It is empty for files and synthetic ledgers. A store takes one source for good.
	Source string
	// Repeats says that the source can show a contract again. The first create is kept, where otherwise
	// a second is an error, unless it was only witnessed: then the first active one replaces it.
	Repeats bool
}

// Result counts what a run stored, also when it ended in an error.
type Result struct {
	Transactions, Events, Skipped int
	LatestOffset                  int64
}

// Writer is one run of ingestion. As in PQS, it stops when a later writer
// starts or the store is reset.
type Writer struct {
	store   *Store
	options WriteOptions
	keys    registry
	id      string
	// stays is set once the store is known to have that dialect.
	stays  bool
	result Result
}

// NewWriter returns a writer that displaces no other until it has something to store.
func (s *Store) NewWriter(options WriteOptions) *Writer {
	return &Writer{store: s, options: options, keys: registry{}}
}

// Claim makes this the store's one writer. A source that continues from the
// store's Head calls it first.
func (w *Writer) Claim(ctx context.Context) error {
	if w.id != "" {
		return nil
	}
	return w.store.exclusively(ctx, func(tx pgx.Tx) error {
		if _, err := w.checkpointIn(ctx, tx); err != nil {
			return err
		}
		return tx.QueryRow(ctx, "SELECT __claim_writer()").Scan(&w.id)
	})
}

// Write stores a stream in atomic batches. After a bad transaction, all that
// came before it is stored and nothing after.
func (w *Writer) Write(ctx context.Context, stream ledger.Stream) (Result, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for next := range batches(ctx, stream) {
		if err := w.append(ctx, next.transactions); err != nil {
			return w.result, err
		}
		if err := w.SaveCheckpoint(ctx, next.progress); err != nil {
			return w.result, err
		}
		if next.err != nil {
			return w.result, next.err
		}
	}
	if err := ctx.Err(); err != nil {
		return w.result, err
	}
	err := w.finish(ctx)
	return w.result, err
}

func (w *Writer) finish(ctx context.Context) error {
	if !w.options.HoldWatermark {
		// Rows that an earlier run held back, and this one skipped, become visible too.
		if err := w.store.PublishWatermark(ctx); err != nil {
			return err
		}
	}
	if w.result.Events < analyzeAfter {
		return nil
	}
	return w.store.inSchema(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, analyzeSQL)
		return err
	})
}

func (w *Writer) append(ctx context.Context, transactions []ledger.Transaction) error {
	fresh, err := w.skipStored(ctx, transactions)
	if err != nil || len(fresh) == 0 {
		return err
	}
	if err := w.Claim(ctx); err != nil {
		return err
	}
	return w.commitOrBlame(ctx, fresh)
}

// commitOrBlame halves a batch that holds bad data until it finds the transaction at fault.
func (w *Writer) commitOrBlame(ctx context.Context, transactions []ledger.Transaction) error {
	err := w.commit(ctx, transactions)
	cause, isBadData := badData(err)
	if !isBadData {
		return err
	}
	if len(transactions) == 1 {
		return fmt.Errorf("%s: cannot store the transaction: %s", transactions[0].Origin, cause)
	}
	half := len(transactions) / 2
	if err := w.commitOrBlame(ctx, transactions[:half]); err != nil {
		return err
	}
	return w.commitOrBlame(ctx, transactions[half:])
}

// badData describes an error that the data caused, such as \u0000 in a payload.
func badData(err error) (cause string, ok bool) {
	const dataException, limitExceeded = "22", "54"
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		class := failure.Code[:2]
		return strings.TrimSuffix(failure.Message+": "+failure.Detail, ": "), class == dataException || class == limitExceeded
	}
	fault, ok := errors.AsType[ledgerError](err)
	return string(fault), ok
}

func (w *Writer) commit(ctx context.Context, transactions []ledger.Transaction) error {
	if err := w.Register(ctx, transactions); err != nil {
		return err
	}
	if err := w.store.exclusively(ctx, func(tx pgx.Tx) error { return w.insert(ctx, tx, transactions) }); err != nil {
		return err
	}
	for _, tx := range transactions {
		w.result.Transactions++
		w.result.Events += len(tx.Events)
		w.result.LatestOffset = tx.Offset
	}
	return nil
}

func (w *Writer) insert(ctx context.Context, tx pgx.Tx, transactions []ledger.Transaction) error {
	head, err := scanHead(tx.QueryRow(ctx, headSQL))
	if err != nil {
		return err
	}
	if head.writerID != w.id || head.Offset >= transactions[0].Offset {
		return errSuperseded
	}
	firstIx := head.ix + 1
	batch, err := w.newRows(ctx, tx, head, transactions)
	if err != nil {
		return err
	}
	for i := range transactions {
		if err := batch.addTransaction(firstIx+int64(i), &transactions[i]); err != nil {
			return err
		}
	}
	if err := batch.copyInto(ctx, tx); err != nil {
		return err
	}
	if err := w.saveIn(ctx, tx, transactions[len(transactions)-1].Checkpoint); err != nil {
		return err
	}
	if w.options.HoldWatermark {
		// In PQS an archive shows on its create before the watermark reaches it.
		_, err = tx.Exec(ctx, "SELECT __apply_archives($1, $2)", firstIx, head.ix+int64(len(transactions)))
	} else {
		_, err = tx.Exec(ctx, "SELECT __publish_watermark()")
	}
	return err
}
