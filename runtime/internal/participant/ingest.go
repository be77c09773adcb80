package participant

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cindex-project/cindex/runtime/internal/store"
)

// checkpoint is where reading continues, and what was asked for up to there.
type checkpoint struct {
	Offset int64 `json:"offset"`
	// Parties is a digest, since the list may be long and every transaction carries it.
	Parties string   `json:"parties"`
	Types   []string `json:"types"`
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
func Ingest(ctx context.Context, into *store.Store, options Options) (store.Result, error) {
	r, err := newReader(into, options)
	if err != nil {
		return store.Result{}, fmt.Errorf("[sources.ledger]: %w", err)
	}
	defer r.client.http.CloseIdleConnections()
	if err := r.retry(ctx, func() error { return r.identify(ctx) }); err != nil {
		return store.Result{}, err
	}
	writer := into.NewWriter(store.WriteOptions{Source: "participant " + r.participantID, Reassignments: true})
	if err := r.resume(ctx, writer); err != nil {
		return store.Result{}, err
	}
	if r.saved.Offset == 0 && !r.FromBeginning {
		if err := r.snapshot(ctx, writer); err != nil {
			return store.Result{}, err
		}
	}
	reading, stop := context.WithCancel(ctx)
	defer stop()
	return writer.Write(ctx, r.updates(reading))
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
		Options: options, store: into, client: &client{strings.TrimRight(options.URL, "/"), http, tokens}, packages: map[string]Package{},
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
	if stored.Rewound {
		head, err := r.store.Head(ctx)
		r.saved.Offset = head.Offset
		return err
	}
	return writer.DiscardSnapshot(ctx)
}

// survey finds out where the ledger ends and what to ask it for.
func (r *reader) survey(ctx context.Context) (err error) {
	if err := r.identify(ctx); err != nil {
		return err
	}
	if r.scope.parties, err = r.findParties(ctx); err != nil {
		return err
	}
	var end struct{ Offset int64 }
	if err := r.client.call(ctx, "/v2/state/ledger-end", nil, &end); err != nil {
		return err
	}
	if r.scope.end = end.Offset; end.Offset < r.saved.Offset {
		return fmt.Errorf("the ledger ends at offset %d and the store has read to %d: if the participant was reset or restored, "+
			"ingest into a new database", end.Offset, r.saved.Offset)
	}
	if err := r.findTypes(ctx); err != nil {
		return err
	}
	r.adoptScope()
	return nil
}

// adoptScope says where a change of scope leaves the stored history incomplete.
func (r *reader) adoptScope() {
	const advice = "; for the whole history, ingest into a new database"
	parties := fmt.Sprintf("%x", sha256.Sum256(encode(r.scope.parties)))
	if r.saved.Offset > 0 && parties != r.saved.Parties {
		r.Logger.Warn("the parties have changed, which applies only to later offsets"+advice, "offset", r.saved.Offset)
	}
	for _, name := range r.scope.wanted {
		if r.saved.Offset > 0 && r.scope.isInterface[name] && !slices.Contains(r.saved.Types, name) {
			r.Logger.Warn("an interface is new, so contracts already stored have no view of it"+advice, "interface", name, "offset", r.saved.Offset)
		}
	}
	r.saved.Parties, r.saved.Types = parties, r.scope.wanted
}
