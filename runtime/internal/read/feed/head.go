package feed

import (
	"context"
	_ "embed"
	"slices"

	"github.com/jackc/pgx/v5"

	contract "github.com/cindex-project/cindex/sqlgen/catalog"
)

//go:embed sql/heads.sql
var headsSQL string

// head is a row of heads.sql.
type head struct {
	Name, Revision string
	Offset         int64
	State          contract.State
	Removed        int64
	Source         string
	// Feed stands for the index in ids and cursors, and is its name unless that has changed.
	Feed                   string
	Corrected, LateThrough int64
	Rewinds                []rewind
	// Started numbers the last start of the database's server.
	Started int
	Replica bool
	// Logged is set for a view or a rollup. Corrected is then the number of its last event, and Trimmed that of the last deletion which its log has dropped.
	Logged  bool
	Trimmed int64
	// Compacted is the number up to which its events have taken the place of earlier ones of their rows.
	Compacted int64
}

type rewind struct {
	Number int   `json:"number"`
	Point  int64 `json:"point"`
	// Reset is set when the source was reset. The others are for one feed.
	Reset bool `json:"reset"`
}

func readHeads(ctx context.Context, tx pgx.Tx) ([]*head, error) {
	rows, _ := tx.Query(ctx, headsSQL) // CollectRows reports the error.
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[head])
}

func headOfFeed(heads []*head, feed string) *head {
	if i := slices.IndexFunc(heads, func(h *head) bool { return h.Feed == feed }); i >= 0 {
		return heads[i]
	}
	return nil
}

// gone reports whether the feed's index was dropped.
func (h *head) gone() bool { return h.Revision == "" }

// resets is the number of the last rewind, or 0.
func (h *head) resets() int {
	if len(h.Rewinds) == 0 {
		return 0
	}
	return h.Rewinds[len(h.Rewinds)-1].Number
}

// epoch is the number of the last rewind that undid an offset, or 0.
func (h *head) epoch(offset int64) int {
	for _, r := range slices.Backward(h.Rewinds) {
		if r.Point < offset {
			return r.Number
		}
	}
	return 0
}

// rewoundSince returns the lowest point of the rewinds after a given one, if there are any.
func (h *head) rewoundSince(told int) (point int64, rewound bool) {
	for _, r := range h.Rewinds {
		if r.Number > told && (!rewound || r.Point < point) {
			point, rewound = r.Point, true
		}
	}
	return point, rewound
}

// after is the place of a reader that asks for nothing up to an offset.
func (h *head) after(offset int64) place {
	at := place{Position: endOf(offset), First: offset + 1, Resets: h.resets(), Corrected: h.Corrected, Started: h.Started}
	if h.Logged {
		at.First = h.Corrected + 1
	}
	return at
}

func (h *head) refuseRemoved() error {
	return refuse(HistoryRemoved, "retention has removed the events of index %s up to offset %d: read on from offset %d", h.Name, h.Removed, h.Removed+1)
}
