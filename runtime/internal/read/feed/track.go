package feed

import (
	"context"
	_ "embed"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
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
	Rewinds        []int64
	Source         string
}

func (h *head) resets() int { return len(h.Rewinds) }

// epoch is the number of the last reset that undid an offset, or 0.
func (h *head) epoch(offset int64) int {
	n := len(h.Rewinds)
	for n > 0 && h.Rewinds[n-1] >= offset {
		n--
	}
	return n
}

// track is one index, as one subscription or none sees it.
type track struct {
	*head
	index        *catalog.Index
	subscription string
	kinds        []Kind
	parties      []string
	// ready is the offset up to which it may be read.
	ready int64
}

func (l *track) key() string { return trackKey(l.subscription, l.Name) }

func (f *Feed) tracks(ctx context.Context, tx pgx.Tx, selection Selection) ([]*track, error) {
	rows, _ := tx.Query(ctx, headsSQL) // CollectRows reports the error.
	heads, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[head])
	if err != nil {
		return nil, err
	}
	chosen, err := f.chosen(selection, heads)
	if err != nil {
		return nil, err
	}
	if err := refuseEnded(ctx, tx, selection.Subscriptions); err != nil {
		return nil, err
	}
	var tracks []*track
	for _, s := range chosen {
		for _, name := range s.Indexes {
			i := slices.IndexFunc(heads, func(h *head) bool { return h.Name == name })
			if i < 0 {
				return nil, refuse(query.UnknownIndex, "no index %.100q has events: GET /v1/indexes lists the indexes, and a rollup has none", name)
			}
			index, err := f.describe(ctx, tx, heads[i])
			if err != nil {
				return nil, err
			}
			tracks = append(tracks, &track{
				head: heads[i], index: index, subscription: s.Name, ready: heads[i].Offset,
				kinds: both(both(kindsOf(index), s.Kinds), selection.Kinds), parties: both(s.Parties, selection.Parties),
			})
		}
	}
	return tracks, nil
}

// chosen lists the selection's subscriptions, with a nameless one for each index.
func (f *Feed) chosen(selection Selection, heads []*head) (chosen []Subscription, err error) {
	for _, kind := range selection.Kinds {
		if kind.stage() < 0 {
			return nil, refuse(query.InvalidRequest, "unknown kind of event %.100q: the kinds are %q", kind, kinds)
		}
	}
	if slices.ContainsFunc(selection.Parties, func(party string) bool { return !storable(party) }) {
		return nil, refuse(query.InvalidRequest, "a party must be UTF-8 with no NUL")
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(selection.Subscriptions))) {
		s, known := f.Subscription(name)
		if !known {
			return nil, ErrUnknown(name)
		}
		chosen = append(chosen, s)
	}
	names := slices.Compact(slices.Sorted(slices.Values(selection.Indexes)))
	if chosen == nil && len(names) == 0 {
		for _, h := range heads {
			names = append(names, h.Name)
		}
	}
	for _, name := range names {
		chosen = append(chosen, Subscription{Indexes: []string{name}})
	}
	return chosen, nil
}

// ErrUnknown is the refusal of a subscription that does not exist.
func ErrUnknown(name string) error {
	return refuse(UnknownSubscription, "unknown subscription %.100q: GET /v1/subscriptions lists them", name)
}

// describe returns the columns of the revision that tx sees. It takes no second connection.
func (f *Feed) describe(ctx context.Context, tx pgx.Tx, h *head) (*catalog.Index, error) {
	if known, ok := f.indexes.Load(h.Name); ok && known.(*catalog.Index).Revision == h.Revision {
		return known.(*catalog.Index), nil
	}
	index, err := catalog.NewCache(tx).Reload(ctx, h.Name)
	if err == nil {
		f.indexes.Store(h.Name, index)
	}
	return index, err
}

// keepInStep holds the indexes of one subscription to the slowest, even if that has stopped, so that a
// contract's exercises come between its create and its archive. One whose names PQS lacks has missed nothing.
func keepInStep(ctx context.Context, tx pgx.Tx, tracks []*track) error {
	for _, slow := range tracks {
		ahead := slices.DeleteFunc(slices.Clone(tracks), func(l *track) bool {
			return l.subscription == "" || l.subscription != slow.subscription || l.ready <= slow.Offset
		})
		if len(ahead) > 0 && slow.State == contract.Waiting {
			var unknown bool
			if err := tx.QueryRow(ctx, "SELECT cindex_internal.names_unknown($1)", slow.Name).Scan(&unknown); err != nil {
				return err
			}
			if unknown {
				continue
			}
		}
		for _, l := range ahead {
			l.ready = slow.Offset
		}
	}
	return nil
}

// both intersects two lists, of which a nil one allows everything.
func both[T comparable](a, b []T) []T {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return slices.DeleteFunc(append([]T{}, a...), func(item T) bool { return !slices.Contains(b, item) })
}
