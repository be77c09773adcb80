package participant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
)

// A participant that is restored from a backup, or migrated, keeps its id and numbers its updates afresh.

var errOtherLedger = errors.New("the participant was reset or restored, and shows nothing of what the store has read. " +
	"If it is still replaying, ingest again later. Otherwise ingest into a new database")

// numbering is what the checkpoint keeps to notice that, and to go on.
type numbering struct {
	// Last has each synchronizer's last update that was read. None came between Quiet and the checkpoint's offset.
	Last  map[string]mark `json:"last,omitempty"`
	Quiet int64           `json:"quiet,omitempty"`
	// Times has the record time up to which each synchronizer was read, and Before had when the numbers last changed.
	Times  map[string]time.Time `json:"times,omitempty"`
	Before map[string]time.Time `json:"before,omitempty"`
	// Shift is added to the participant's offsets, so that the store's never fall.
	Shift int64 `json:"shift,omitempty"`
	// Replaying is set from such a change until a new update comes, and Unproven until one shows that this is the same ledger.
	Replaying bool `json:"replaying,omitempty"`
	Unproven  bool `json:"unproven,omitempty"`
}

// mark is an update and the offset that it had.
type mark struct {
	ID     string `json:"id"`
	Offset int64  `json:"offset"`
}

// numberingAt is what the store's last transaction alone says.
func numberingAt(head store.Head, shift int64) numbering {
	n := numbering{Shift: shift, Quiet: max(head.Offset-shift, 0)}
	if head.ID != "" && !strings.HasPrefix(head.ID, "active-contracts-") {
		n.Last = map[string]mark{"": {head.ID, n.Quiet}}
	}
	return n
}

// note records an update or an offset checkpoint that was read.
func (n *numbering) note(u *update) {
	if n.Last == nil {
		n.Last = map[string]mark{}
	}
	if n.Times == nil {
		n.Times = map[string]time.Time{}
	}
	reach := func(synchronizer string, at time.Time) {
		if at.After(n.Times[synchronizer]) {
			n.Times[synchronizer] = at
		}
	}
	for _, one := range u.SynchronizerTimes {
		reach(one.SynchronizerID, one.RecordTime)
	}
	if reach(u.SynchronizerID, u.RecordTime); u.UpdateID != "" {
		n.Last[u.SynchronizerID], n.Quiet = mark{u.UpdateID, u.Offset}, u.Offset
	}
}

// firstID returns the id of the first update after one offset and up to another, or "".
func (r *reader) firstID(ctx context.Context, after, through int64) (id string, err error) {
	err = r.walk(ctx, after, through, 2, func(u *update) bool {
		id = u.UpdateID
		return false
	})
	return id, err
}

func (r *reader) prunedThrough(ctx context.Context) (int64, error) {
	var found struct{ ParticipantPrunedUpToInclusive int64 }
	err := r.client.call(ctx, "/v2/state/latest-pruned-offsets", nil, &found)
	return found.ParticipantPrunedUpToInclusive, err
}

// anchor notes the last updates before a seed, which has none of its own to be known by. It looks ever further back.
func (r *reader) anchor(ctx context.Context, end int64) error {
	pruned, err := r.prunedThrough(ctx)
	r.saved.numbering, r.saved.Seeded = numbering{}, nil
	for through, back := end, int64(pageSize); err == nil && through > pruned && len(r.saved.Last) == 0; back *= 2 {
		after := max(through-back, pruned)
		err = r.walk(ctx, after, through, pageSize, func(u *update) bool {
			r.saved.note(u)
			return true
		})
		through = after
	}
	for _, last := range r.saved.Last {
		r.saved.Seeded = append(r.saved.Seeded, last.ID)
	}
	r.saved.Quiet = cmp.Or(r.saved.Quiet, end)
	return err
}

// checkNumbering compares the checkpoint with the participant, and takes it back to where the two surely agree if they do not.
func (f *follower) checkNumbering(ctx context.Context, end int64) (err error) {
	if f.pruned, err = f.prunedThrough(ctx); err != nil {
		return err
	}
	if f.pruned > f.saved.Offset {
		return f.lostHistory()
	}
	differs, err := f.firstDifference(ctx, end)
	if differs == 0 || err != nil {
		return err
	}
	shared, err := f.lastShared(ctx, differs-1)
	if err != nil {
		return err
	}
	unproven := shared == 0 && f.last > 0
	if unproven && len(f.saved.Times) == 0 {
		return errOtherLedger
	}
	f.Logger.Warn("the participant numbers its updates differently now, as after a restore; going on by record time and update id", "offset", f.saved.Offset)
	f.saved.Offset, f.goal = max(shared, f.pruned), nil
	f.saved.numbering = numbering{
		Quiet: f.saved.Offset, Times: f.saved.Times, Before: maps.Clone(f.saved.Times), Shift: f.saved.Shift, Replaying: true, Unproven: unproven,
	}
	return nil
}

func (f *follower) lostHistory() error {
	return fmt.Errorf("the store needs offsets %d to %d of the participant: %s", min(f.saved.Offset+1, f.pruned), f.pruned, prunedAdvice)
}

// firstDifference returns the lowest offset at which the participant is seen to differ from the checkpoint, or 0.
func (f *follower) firstDifference(ctx context.Context, end int64) (int64, error) {
	for _, last := range slices.SortedFunc(maps.Values(f.saved.Last), func(a, b mark) int { return cmp.Compare(a.Offset, b.Offset) }) {
		if f.pruned < last.Offset && last.Offset <= end {
			if id, err := f.firstID(ctx, last.Offset-1, last.Offset); id != last.ID || err != nil {
				return last.Offset, err
			}
		}
	}
	if end < f.saved.Offset {
		return end + 1, nil
	}
	if id, err := f.firstID(ctx, max(f.saved.Quiet, f.pruned), f.saved.Offset); id != "" || err != nil {
		return f.saved.Quiet + 1, err
	}
	return 0, nil
}

// lastShared returns an offset at which the participant has the update that the store has, or 0. It looks ever further back.
func (f *follower) lastShared(ctx context.Context, end int64) (int64, error) {
	for back := int64(0); ; back = 2*back + 1 {
		offset, stored, err := f.store.TransactionBefore(ctx, end+f.saved.Shift, back)
		if offset -= f.saved.Shift; err != nil || offset <= f.pruned {
			return 0, err
		}
		if id, err := f.firstID(ctx, offset-1, offset); id == stored && id != "" || err != nil {
			return offset, err
		}
	}
}

// wasRead reports whether an update was read under an earlier number.
func (f *follower) wasRead(ctx context.Context, u *update) (read bool, err error) {
	n := &f.saved.numbering
	before, known := n.Before[u.SynchronizerID]
	switch {
	case !u.imports() && u.RecordTime.Before(before), slices.Contains(f.saved.Seeded, u.UpdateID):
		read = true
	case n.Replaying || known && !u.RecordTime.After(before):
		read, err = f.store.HasTransaction(ctx, u.UpdateID)
	}
	switch {
	case err != nil || read:
	case n.Unproven && f.pruned > 0:
		return false, f.lostHistory()
	case n.Unproven && !known && !u.imports():
		return false, errOtherLedger
	case n.Unproven && u.imports():
		err = f.checkImport(ctx, u.Offset)
	case !u.imports():
		n.Replaying = false
	}
	n.Unproven = n.Unproven && err != nil
	return read, err
}
