package store

import (
	"context"
	_ "embed"

	"github.com/jackc/pgx/v5"
)

//go:embed sql/events.sql
var eventsSQL string

// eventID is where an event stands in the ledger.
type eventID struct {
	offset int64
	node   int32
}

// eventColumns is a batch's rows of __events, column by column.
type eventColumns struct {
	pks, ixs, offsets []int64
	nodes             []int32
	kinds             []string
}

func (c *eventColumns) add(pk, ix int64, id eventID, kind string) {
	c.pks, c.ixs, c.kinds = append(c.pks, pk), append(c.ixs, ix), append(c.kinds, kind)
	c.offsets, c.nodes = append(c.offsets, id.offset), append(c.nodes, id.node)
}

func (c *eventColumns) insert(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, eventsSQL, c.pks, c.ixs, c.offsets, c.nodes, c.kinds)
	return err
}
