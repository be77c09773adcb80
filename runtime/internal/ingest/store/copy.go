package store

import (
	"bufio"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"golang.org/x/sync/errgroup"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

var (
	//go:embed sql/become_copy.sql
	becomeCopySQL string
	//go:embed sql/new_reading.sql
	newReadingSQL string
)

// A Table of a copy takes rows as PQS has them. Ix is the column with the number of a row's transaction.
type Table struct{ Name, Ix string }

// The tables of a copy. A row of Ends is applied to its contract when the watermark passes it.
var (
	Transactions = Table{"__transactions", "ix"}
	Contracts    = Table{"__contracts", "created_at_ix"}
	Exercises    = Table{"__exercises", "exercised_at_ix"}
	Ends         = Table{"__tmp_archived_contracts", "archived_at_ix"}
)

// BecomeCopy makes a store that the writer has claimed a copy of a PQS of some dialect.
func (w *Writer) BecomeCopy(ctx context.Context, dialect string) error {
	return w.store.exclusively(ctx, func(tx pgx.Tx) error {
		var was variant
		if err := tx.QueryRow(ctx, "SELECT dialect, is_copy FROM __cindex_store").Scan(&was.dialect, &was.Copy); err != nil || was == (variant{dialect, true}) {
			return err
		}
		if err := become(ctx, tx, variant{dialect, true}); err != nil || was.Copy {
			return err
		}
		if _, err := tx.Exec(ctx, becomeCopySQL+newReadingSQL); err != nil {
			return err
		}
		return w.saveIn(ctx, tx, json.RawMessage("{}"))
	})
}

// A Type is a template, an interface or a choice, as PQS lists it.
type Type struct {
	// Kind is "template", "interface" or "choice".
	Kind, Name string
	Consuming  bool
}

// Owner names the template or interface that declares a choice.
func (t Type) Owner() string { return t.Name[:max(strings.LastIndex(t.Name, ":"), 0)] }

// Keys makes types known to readers, and returns the key of each by its name.
func (w *Writer) Keys(ctx context.Context, types []Type) (map[string]int64, error) {
	calls := map[string]registration{}
	var needs []registration
	for _, t := range types {
		call := registration{"SELECT __register_type($1, $2)", [3]any{ledger.Name(t.Name), t.Kind}}
		if t.Kind == "choice" {
			call = registration{"SELECT __register_choice($1, $2, $3)", [3]any{t.Owner(), t.Name[len(t.Owner())+1:], t.Consuming}}
		}
		if calls[t.Name] = call; w.keys[call] == 0 {
			needs = append(needs, call)
		}
	}
	keys := map[string]int64{}
	// Each takes the locks of a new partition, of which a transaction can hold only so many.
	for part := range slices.Chunk(needs, 50) {
		if err := w.register(ctx, part); err != nil {
			return nil, err
		}
	}
	for name, call := range calls {
		keys[name] = w.keys[call]
	}
	return keys, nil
}

// A Change is one transaction on a copy. Readers see all of it or none.
type Change struct{ pgx.Tx }

// Change commits what work does, with the checkpoint that it returns. After a deadlock it runs work again.
func (w *Writer) Change(ctx context.Context, work func(Change) (json.RawMessage, error)) error {
	return w.store.exclusively(ctx, func(tx pgx.Tx) error {
		if _, err := w.headIn(ctx, tx); err != nil {
			return err
		}
		checkpoint, err := work(Change{tx})
		if err != nil {
			return err
		}
		return w.saveIn(ctx, tx, checkpoint)
	})
}

// Load adds the rows of a query on another database, whose columns have the table's names. It returns their number.
func (c Change) Load(ctx context.Context, into Table, from pgx.Tx, query string, columns []string) (rows int64, err error) {
	reader, writer := io.Pipe()
	var both errgroup.Group
	var readErr error
	both.Go(func() error {
		buffered := bufio.NewWriterSize(writer, 64<<10)
		if _, readErr = from.Conn().PgConn().CopyTo(ctx, buffered, "COPY ("+query+") TO STDOUT (FORMAT binary)"); readErr == nil {
			readErr = buffered.Flush()
		}
		return writer.CloseWithError(readErr)
	})
	tag, err := c.Conn().PgConn().CopyFrom(ctx, reader, fmt.Sprintf(`COPY %s ("%s") FROM STDIN (FORMAT binary)`, into.Name, strings.Join(columns, `", "`)))
	_ = reader.Close()
	_ = both.Wait()
	// A failure on one side breaks the other, which then says less.
	if readErr != nil && !errors.Is(readErr, io.ErrClosedPipe) {
		return 0, readErr
	}
	return tag.RowsAffected(), err
}

// Clear empties the copy, and tells indexes that what follows is a new reading of the ledger.
func (c Change) Clear(ctx context.Context) error {
	_, err := c.Exec(ctx, asOwner+newReadingSQL)
	return err
}

// DeleteAfter removes what stands after a transaction.
func (c Change) DeleteAfter(ctx context.Context, ix int64) error {
	var deletions pgx.Batch
	for _, table := range []Table{Transactions, Contracts, Exercises} {
		deletions.Queue(fmt.Sprintf("DELETE FROM %s WHERE %s > $1", table.Name, table.Ix), ix)
	}
	return c.SendBatch(ctx, &deletions).Close()
}

// Rewrite gives the transactions from one on new row versions, by which indexes know a reset that was replayed.
func (c Change) Rewrite(ctx context.Context, ix int64) error {
	_, err := c.Exec(ctx, "UPDATE __transactions SET ix = ix WHERE ix >= $1", ix)
	return err
}

// Publish moves the watermark to the last transaction, or to none, and sets how far PQS has pruned.
func (c Change) Publish(ctx context.Context, pruned pgtype.Int8) error {
	var batch pgx.Batch
	batch.Queue(`UPDATE __watermark SET (ix, "offset") = (SELECT ix, "offset" FROM __transactions ORDER BY ix DESC LIMIT 1)`)
	batch.Queue("UPDATE __pruning_metadata SET pruned_offset = $1 WHERE pruned_offset IS DISTINCT FROM $1", pruned)
	return c.SendBatch(ctx, &batch).Close()
}

// Analyze gives the planner the sizes of what was loaded.
func (c Change) Analyze(ctx context.Context) error {
	_, err := c.Exec(ctx, analyzeSQL)
	return err
}
