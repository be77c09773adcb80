package verify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"
)

// uncached sends arguments as literals. PQS resolves names and offsets while a statement is planned.
const uncached = pgx.QueryExecModeSimpleProtocol

const batchSize = 200

// A key gathers the records that make one row. For a contract, its offset and node are zero.
type key struct {
	offset, node int64
	contract     string
}

func (k key) compare(other key) int {
	return cmp.Or(cmp.Compare(k.offset, other.offset), cmp.Compare(k.node, other.node), cmp.Compare(k.contract, other.contract))
}

type item struct {
	key   key
	value object
}

// A stream reads a cursor that is ordered by key, one batch at a time.
type stream struct {
	tx    pgx.Tx
	name  string
	batch []item
	ended bool
}

func declare(ctx context.Context, tx pgx.Tx, name, query string, args ...any) (*stream, error) {
	_, err := tx.Exec(ctx, "DECLARE "+name+" NO SCROLL CURSOR FOR\n"+query, append([]any{uncached}, args...)...)
	return &stream{tx: tx, name: name}, err
}

func (c *checker) openStored(ctx context.Context, tx pgx.Tx) (*stream, error) {
	query := statement("stored", struct {
		ByPosition bool
		Table      string
	}{c.kind.byPosition, pgx.Identifier{c.Plan.Objects.All}.Sanitize()})
	return declare(ctx, tx, "stored", query, c.Generation, c.Source)
}

func (c *checker) openRecords(ctx context.Context, tx pgx.Tx) (*stream, error) {
	names := []*string{nil}
	if c.Plan.Names != nil {
		if err := tx.QueryRow(ctx, "SELECT cindex_internal.known_names($1, $2)", c.Plan.Shape.Records, c.Plan.Names).Scan(&names); err != nil {
			return nil, err
		}
	}
	from, to := max(c.Start, c.held.oldest), min(c.cursor, c.held.latest)
	if from > to || len(names) == 0 {
		return &stream{ended: true}, nil
	}
	if c.kind.transactions {
		return declare(ctx, tx, "records", statement("transactions", c.ofTransaction), from, to)
	}
	var columns []string
	if err := tx.QueryRow(ctx, statement("columns", nil), c.kind.recordType(), slices.Concat(judged, slices.DeleteFunc(slices.Clone(c.fields), func(name string) bool { return slices.Contains(c.ofTransaction, name) }))).Scan(&columns); err != nil {
		return nil, err
	}
	type read struct {
		feed
		NameParameter int
	}
	var reads []read
	feeds := c.kind.feeds
	if c.held.stays && c.kind.holdsContracts {
		feeds = append(slices.Clip(feeds), departures)
	}
	args := []any{from, to, c.Source}
	for _, name := range names {
		args = append(args, name)
		for _, f := range feeds {
			reads = append(reads, read{f, len(args)})
		}
	}
	return declare(ctx, tx, "records", statement("records", struct {
		ByPosition, HoldsContracts, Stays bool
		Columns, OfTransaction            []string
		Reads                             []read
	}{c.kind.byPosition, c.kind.holdsContracts, c.held.stays && !c.kind.byPosition, columns, c.ofTransaction, reads}), args...)
}

// fill leaves the batch empty only at the end.
func (s *stream) fill(ctx context.Context) (err error) {
	if len(s.batch) > 0 || s.ended {
		return nil
	}
	rows, _ := s.tx.Query(ctx, fmt.Sprintf("FETCH %d FROM %s", batchSize, s.name), uncached)
	s.batch, err = pgx.CollectRows(rows, readItem)
	s.ended = len(s.batch) < batchSize
	return err
}

// readItem reads the three columns of a key. JSON text follows: a whole object, or a column for each member.
func readItem(row pgx.CollectableRow) (next item, err error) {
	columns, values := row.FieldDescriptions(), row.RawValues()
	targets := make([]any, len(columns))
	copy(targets, []any{&next.key.offset, &next.key.node, &next.key.contract})
	if err := row.Scan(targets...); err != nil {
		return next, err
	}
	if columns[3].Name == "whole" {
		if err := json.Unmarshal(values[3], &next.value); err != nil {
			return next, fmt.Errorf("reading contract %s: %w", next.key.contract, err)
		}
		return next, nil
	}
	next.value = make(object, len(columns))
	for i := 3; i < len(columns); i++ {
		next.value[columns[i].Name] = bytes.Clone(values[i])
	}
	return next, nil
}

// take removes the leading items that have the key.
func (s *stream) take(ctx context.Context, k key) (values []object, err error) {
	for err == nil && len(s.batch) > 0 && s.batch[0].key == k {
		values, s.batch = append(values, s.batch[0].value), s.batch[1:]
		err = s.fill(ctx)
	}
	return values, err
}

// merge visits each key of either stream once, with what both have under it.
// The visits run in order on a goroutine of their own, while the database fetches the next batch.
func merge(ctx context.Context, left, right *stream, visit func(left, right []object)) error {
	pairs := make(chan [2][]object, batchSize)
	var visitor sync.WaitGroup
	visitor.Go(func() {
		for pair := range pairs {
			visit(pair[0], pair[1])
		}
	})
	defer visitor.Wait()
	defer close(pairs)
	if err := cmp.Or(left.fill(ctx), right.fill(ctx)); err != nil {
		return err
	}
	for len(left.batch)+len(right.batch) > 0 {
		first := left.batch
		if len(first) == 0 || (len(right.batch) > 0 && right.batch[0].key.compare(first[0].key) < 0) {
			first = right.batch
		}
		lefts, leftErr := left.take(ctx, first[0].key)
		rights, rightErr := right.take(ctx, first[0].key)
		if err := cmp.Or(leftErr, rightErr); err != nil {
			return err
		}
		pairs <- [2][]object{lefts, rights}
	}
	return nil
}
