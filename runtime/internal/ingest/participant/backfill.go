package participant

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
)

const wholeHistoryAdvice = "; for the whole history, ingest into a new database"

// compareEvery is how often a backfill is made with no sign that one is needed. Contracts and views can reach a participant with no update.
const compareEvery = 24 * time.Hour

func (c checkpoint) wantsBackfill() bool {
	return !c.Replaying && (c.Lacking || time.Since(c.Compared) >= compareEvery)
}

// errBackfill ends the updates at an offset where a backfill that is due can be stored.
var errBackfill = errors.New("a backfill is due")

// adoptScope notes, and says, what a change of scope leaves missing from the store.
func (r *reader) adoptScope() {
	was, now := r.saved, &r.saved
	now.Parties, now.Types, now.Views = fmt.Sprintf("%x", sha256.Sum256(encode(r.scope.parties))), r.scope.wanted, r.scope.interfaces()
	if was.Compared.IsZero() {
		now.Compared = time.Now()
	}
	if was.Offset == 0 {
		return
	}
	if now.Parties != was.Parties {
		now.Lacking, now.Partial, now.Quiet = true, was.Offset, was.Offset
		r.Logger.Warn("the parties have changed: a new one gets its active contracts but no earlier history, "+
			"and the contracts of one that is gone stay active"+wholeHistoryAdvice, "offset", was.Offset)
	}
	for _, name := range now.Views {
		// One that was wanted before its package came has no history, but an upgrade can give it to older contracts.
		now.Lacking = now.Lacking || !slices.Contains(was.Views, name)
		if !slices.Contains(was.Types, name) {
			now.Partial = was.Offset
			r.Logger.Warn("an interface is new: active contracts get a view of it, but archived ones do not"+wholeHistoryAdvice,
				"interface", name, "offset", was.Offset)
		}
	}
}

// backfill stores what is active at the checkpoint and missing from the store, and ends what is between two synchronizers.
func (r *reader) backfill(ctx context.Context, writer *store.Writer) error {
	if err := writer.SaveCheckpoint(ctx, encode(r.saved)); err != nil {
		return err
	}
	was := r.saved
	r.saved.Lacking, r.saved.Backfilled, r.saved.Compared = false, r.saved.Offset+r.saved.Shift, time.Now()
	err := writer.WriteArrivals(ctx, r.saved.Backfilled, r.active(ctx, r.saved.Offset, true), encode(r.saved))
	if was.Lacking || !errors.Is(err, errTooMany) {
		return err
	}
	r.Logger.Warn("cannot make the daily look for contracts that came with no update", "error", errTooMany.Error())
	r.saved.Backfilled = was.Backfilled
	return writer.SaveCheckpoint(ctx, encode(r.saved))
}

func (r *reader) warnIfLacking() {
	if r.saved.Lacking {
		r.Logger.Warn("the store lacks the active contracts of new parties or interfaces, until the ledger passes an offset with no transaction")
	}
}
