package refresh

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// A note is what the catalog has to say about an index.
type note struct {
	Name    string
	State   catalog.State
	Message string
}

// notes logs each note once: for a follower when it appears, and otherwise at the end, so that it is no state from before the run.
type notes struct {
	logger  *slog.Logger
	follows bool
	current []note
	// seenResets is each source's count of resets, as last logged.
	seenResets map[string]int
}

func (n *notes) update(rows pgx.Rows) error {
	latest, err := pgx.CollectRows(rows, pgx.RowToStructByPos[note])
	if err != nil {
		return err
	}
	if n.follows {
		n.log(latest, n.current)
	}
	n.current = latest
	return nil
}

func (n *notes) log(latest, logged []note) {
	for _, each := range latest {
		known := slices.ContainsFunc(logged, func(old note) bool { return old.Name == each.Name && old.Message == each.Message })
		switch {
		case known, each.State == catalog.NeedsRuntime: // The runtime that it needs is here.
		case each.State == catalog.Live, each.State == catalog.Backfilling:
			n.logger.Info(each.Message, "index", each.Name)
		default:
			n.logger.Warn(each.Message, "index", each.Name, "state", each.State)
		}
	}
}

// resets logs each rewind, whichever process made it.
func (n *notes) resets(rows pgx.Rows) error {
	var source string
	var count int
	var offset *int64
	_, err := pgx.ForEachRow(rows, []any{&source, &count, &offset}, func() error {
		if count != n.seenResets[source] && offset != nil {
			n.logger.Warn("the source's history changed; indexes were rewound", "source", source, "offset", *offset)
		}
		n.seenResets[source] = count
		return nil
	})
	return err
}

// failure names each index that stopped, or returns nil.
func (n *notes) failure() error {
	var failures []error
	for _, each := range n.current {
		// CALL cindex.refresh() can have stopped an index beyond the offset that this run was to reach.
		if each.State.Stopped() && each.State != catalog.NeedsRuntime {
			failures = append(failures, fmt.Errorf("index %s (%s): %s", each.Name, each.State, each.Message))
		}
	}
	return errors.Join(failures...)
}
