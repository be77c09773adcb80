package participant

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

// checkpoint is where reading continues, and what was asked for up to there.
type checkpoint struct {
	// Offset is the participant's own.
	Offset int64 `json:"offset"`
	numbering
	// Parties is a digest, since the list may be long and every transaction carries it.
	Parties string `json:"parties"`
	// Types were wanted, and Views are those of them that the participant knew as interfaces.
	Types []string `json:"types"`
	Views []string `json:"views"`
	// Partial is the offset up to which history was read for other parties or fewer interfaces.
	Partial int64 `json:"partial,omitempty"`
	// Lacking means that a backfill is due, and Backfilled is the offset of the last one.
	Lacking    bool  `json:"lacking,omitempty"`
	Backfilled int64 `json:"backfilled,omitempty"`
	// Compared is when the active contracts were last read, or else when reading began.
	Compared time.Time `json:"compared,omitzero"`
	// Seeded has the id of each synchronizer's last update before the seed, where it was found.
	Seeded []string `json:"seeded,omitempty"`
}

// reader is one run. One goroutine at a time uses it.
type reader struct {
	Options
	client *client
	store  *store.Store

	participantID string
	// saved runs ahead of the store's checkpoint by what the writer has yet to commit.
	saved    checkpoint
	scope    scope
	packages map[string]Package
	// steps counts what was read for good, which tells progress from repeated failure.
	steps  int
	hidden sync.Once
}

// Ingest continues the store from its checkpoint, up to the ledger end or, following, until ctx ends.
// Following, it outlasts a database that goes away. It refuses a store that another participant or source has filled.
func Ingest(ctx context.Context, into *store.Store, options Options) (store.Result, error) {
	var total store.Result
	pauses := pace.NewBackoff(minBackoff, maxBackoff)
	err := pauses.Retry(ctx, func() (bool, error) {
		result, err := run(ctx, into, options)
		total.Transactions, total.Events = total.Transactions+result.Transactions, total.Events+result.Events
		total.LatestOffset = cmp.Or(result.LatestOffset, total.LatestOffset)
		if result.Transactions > 0 {
			pauses.Reset()
		}
		return options.Follow && !untrusted(err) && pg.Passing(err), err
	}, func(err error, pause time.Duration) {
		options.Logger.Warn("writing to the store failed; trying again", "error", err.Error(), "in", pause.Round(time.Millisecond))
	})
	return total, ledger.UnlessStopped(ctx, options.Follow, err)
}

// run starts from what the store has committed, and from nothing that an earlier run knew.
func run(ctx context.Context, into *store.Store, options Options) (store.Result, error) {
	r, err := newReader(into, options)
	if err != nil {
		return store.Result{}, fmt.Errorf("[sources.ledger]: %w", err)
	}
	defer r.client.http.CloseIdleConnections()
	if err := r.retry(ctx, func() error { return r.identify(ctx) }); err != nil {
		return store.Result{}, err
	}
	writer := into.NewWriter(store.WriteOptions{Source: "participant " + r.participantID, Repeats: true})
	if err := r.resume(ctx, writer); err != nil {
		return store.Result{}, err
	}
	if r.saved.Offset == 0 && !r.saved.Replaying && !r.FromBeginning {
		if err := r.snapshot(ctx, writer); err != nil {
			return store.Result{}, err
		}
	}
	f := &follower{reader: r, seen: map[string]bool{}}
	for {
		result, err := f.write(ctx, writer)
		if !errors.Is(err, errBackfill) {
			return result, err
		}
		if err := r.backfill(ctx, writer); err != nil {
			return result, err
		}
	}
}

func newReader(into *store.Store, options Options) (*reader, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	http, err := options.TLS.Client()
	if err != nil {
		return nil, err
	}
	tokens, err := newTokens(options)
	r := &reader{
		Options: options, store: into, client: &client{url: strings.TrimRight(options.URL, "/"), http: http, tokens: tokens}, packages: map[string]Package{},
		scope: scope{isInterface: map[string]bool{}, packageOf: map[string]string{}, declared: map[string]bool{}},
	}
	maps.Copy(r.packages, options.Packages)
	return r, err
}

// identify runs at every connection, since offsets mean nothing on another participant.
func (r *reader) identify(ctx context.Context) error {
	var found struct{ ParticipantID string }
	switch err := r.client.call(ctx, "/v2/parties/participant-id", nil, &found); {
	case err != nil:
		return err
	case found.ParticipantID == "":
		return errors.New("the server gave no participant id: check url in [sources.ledger]")
	case r.participantID != "" && r.participantID != found.ParticipantID:
		return fmt.Errorf("url led to participant %s and now leads to %.300s: point it back, or ingest into another database", r.participantID, found.ParticipantID)
	}
	r.participantID = found.ParticipantID
	return nil
}

func (r *reader) resume(ctx context.Context, writer *store.Writer) error {
	if err := writer.Claim(ctx); err != nil {
		return err
	}
	stored, err := writer.Checkpoint(ctx)
	if err != nil || stored.Value == nil {
		return err
	}
	if err := json.Unmarshal(stored.Value, &r.saved); err != nil {
		return fmt.Errorf("read the store's checkpoint: %w", err)
	}
	head, err := r.store.Head(ctx)
	if err != nil {
		return err
	}
	if stored.Rewound {
		r.saved.Offset, r.saved.Lacking = max(head.Offset-r.saved.Shift, 0), r.saved.Lacking || r.saved.Backfilled > head.Offset
	}
	if stored.Rewound || r.saved.Quiet == 0 && !r.saved.Replaying {
		r.saved.numbering = numberingAt(head, r.saved.Shift)
	}
	if r.saved.Partial > 0 {
		r.Logger.Warn("the history up to this offset was read for other parties or fewer interfaces"+wholeHistoryAdvice, "offset", r.saved.Partial)
	}
	return writer.DiscardSnapshot(ctx)
}

func (r *reader) ledgerEnd(ctx context.Context) (int64, error) {
	var end struct{ Offset int64 }
	err := r.client.call(ctx, "/v2/state/ledger-end", nil, &end)
	return end.Offset, err
}

// discover finds out where the ledger ends and what to ask it for.
func (r *reader) discover(ctx context.Context) (err error) {
	if err := r.identify(ctx); err != nil {
		return err
	}
	if r.scope.parties, err = r.findParties(ctx); err != nil {
		return err
	}
	// A participant that has joined no synchronizer refuses every range of offsets.
	if r.scope.end, err = r.ledgerEnd(ctx); err != nil || r.scope.end == 0 {
		return err
	}
	if err := r.findTypes(ctx); err != nil {
		return err
	}
	r.adoptScope()
	return nil
}
