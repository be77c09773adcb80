package feed

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
	contract "github.com/cindex-project/cindex/sqlgen/catalog"
)

// track is one index, as one subscription or none sees it.
type track struct {
	*head
	index        *catalog.Index
	subscription string
	kinds        []Kind
	// scope has the rows that are read. wideScope would, if the subscription were for every party, which it is not if narrows is set.
	scope, wideScope query.Scope
	narrows          bool
	reach            reach
	// filter is the subscription's, or nil.
	filter query.Condition
	// seen is whom the caller may see, whatever the subscription is for.
	seen audience
	// dropped is set when the subscription no longer has the index.
	dropped bool
	// ready is the offset up to which it may be read.
	ready int64
}

func (l *track) key() string { return trackKey(l.subscription, l.Feed) }

func (f *Feed) tracks(ctx context.Context, tx pgx.Tx, scope query.Scope, selection Selection, held map[string]place) (tracks []*track, err error) {
	heads, err := readHeads(ctx, tx)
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
	add := func(h *head, s Subscription, dropped bool) (err error) {
		l := &track{head: h, subscription: s.Name, ready: h.Offset, dropped: dropped}
		if h.LateThrough = max(h.LateThrough, f.late.of(h.Feed)); !h.gone() {
			if l.index, err = f.describe(ctx, tx, h); err != nil {
				return err
			}
			l.limitTo(scope, s, selection)
		}
		tracks = append(tracks, l)
		return nil
	}
	for _, s := range chosen {
		for i := range s.Indexes {
			h, err := s.head(i, heads)
			if err == nil {
				err = add(h, s, false)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	own := len(tracks)
	for _, key := range slices.Sorted(maps.Keys(held)) {
		name, feed, _ := strings.Cut(key, "/")
		h, i := headOfFeed(heads, feed), slices.IndexFunc(chosen, func(s Subscription) bool { return s.Name == name })
		if h == nil || i < 0 || slices.ContainsFunc(tracks, func(l *track) bool { return l.key() == key }) {
			continue
		}
		// One who names indexes has dropped none, but is told once of an index that is gone.
		if h.gone() && held[key].Resets < h.resets() || !h.gone() && name != "" {
			if err := add(h, chosen[i], true); err != nil {
				return nil, err
			}
		}
	}
	// What a reader loses comes first, since another index may give it the same contracts.
	return slices.Concat(tracks[own:], tracks[:own]), nil
}

// head finds one of a subscription's indexes. It stays the same one when it is renamed, until the subscription is resolved again.
func (s Subscription) head(i int, heads []*head) (*head, error) {
	if s.feeds != nil {
		if h := headOfFeed(heads, s.feeds[i]); h != nil && !h.gone() {
			return h, nil
		}
	}
	if found := slices.IndexFunc(heads, func(h *head) bool { return h.Name == s.Indexes[i] && !h.gone() }); found >= 0 {
		return heads[found], nil
	}
	return nil, refuse(query.UnknownIndex, "no index %.100q has events: GET /v1/indexes lists the indexes, and a view has none without `per`", s.Indexes[i])
}

// limitTo sets what a track reads. A selection's kinds and parties narrow that, and are no part of its reach.
func (l *track) limitTo(scope query.Scope, s Subscription, selection Selection) {
	if l.index.Public && !l.Logged {
		scope = query.Everything()
	}
	if l.dropped {
		s.Parties, s.Filter = []string{}, ""
	}
	reached := scope.Within(s.Parties)
	l.scope, l.wideScope, l.narrows = reached.Within(selection.Parties), scope.Within(selection.Parties), s.Parties != nil
	l.seen = audienceOf(scope, true)
	l.kinds, l.reach = both(both(kindsOf(l.index), s.Kinds), selection.Kinds), reach{audienceOf(reached, selection.Stored), kindBits(s.Kinds), filterMark(s.Filter, selection.Stored)}
	l.filter, _ = parseFilter(s.Filter) // Check has parsed it.
	if l.Logged {
		l.reach.Kinds = loggedKindBits(s.Kinds, l.dropped)
	}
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
			if !h.gone() && !h.Logged {
				names = append(names, h.Name)
			}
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
			return slow.dropped || slow.Logged || l.subscription == "" || l.subscription != slow.subscription || l.ready <= slow.Offset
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
