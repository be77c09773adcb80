package scan

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

// A position orders the history. Time alone does not: it can go back at a migration.
type position struct {
	Migration int64 `json:"after_migration_id"`
	// Time is Scan's own text, which goes back unchanged.
	Time string `json:"after_record_time"`
}

func (p position) follows(previous *position) bool {
	at, err := time.Parse(time.RFC3339Nano, p.Time)
	if err != nil || previous == nil {
		return err == nil
	}
	before, _ := time.Parse(time.RFC3339Nano, previous.Time) // It passed this test itself.
	return cmp.Or(cmp.Compare(p.Migration, previous.Migration), at.Compare(before)) > 0
}

// An update is a transaction, or a reassignment, which has no events of ours.
type update struct {
	ID           string            `json:"update_id"`
	Migration    int64             `json:"migration_id"`
	RecordTime   string            `json:"record_time"`
	EffectiveAt  time.Time         `json:"effective_at"`
	WorkflowID   string            `json:"workflow_id"`
	Roots        []string          `json:"root_event_ids"`
	Events       map[string]*event `json:"events_by_id"`
	Reassignment *struct {
		Migration int64 `json:"migration_id"`
	} `json:"event"`

	// nodes are the events in execution order.
	nodes []*event
}

func (u *update) position() position {
	if u.Reassignment != nil {
		return position{u.Reassignment.Migration, u.RecordTime}
	}
	return position{u.Migration, u.RecordTime}
}

// order numbers the events by a pre-order walk, and fails unless they form a forest.
func (u *update) order() error {
	if u.Reassignment != nil {
		u.EffectiveAt, _ = time.Parse(time.RFC3339Nano, u.RecordTime) // A zero time fails below.
	} else if u.Events == nil {
		return errors.New("it has no events_by_id")
	}
	if u.ID == "" || u.EffectiveAt.IsZero() {
		return errors.New("it lacks its update_id or its time")
	}
	if err := u.walk(u.Roots); err != nil {
		return err
	}
	if len(u.Events) > 0 {
		return errors.New("some of its events descend from no root")
	}
	return nil
}

func (u *update) walk(ids []string) error {
	for _, id := range ids {
		e := u.Events[id]
		if e == nil {
			return fmt.Errorf("event %.100q is missing, or is listed twice", id)
		}
		if err := e.validate(); err != nil {
			return fmt.Errorf("event %.100q: %w", id, err)
		}
		delete(u.Events, id)
		u.nodes = append(u.nodes, e)
		if err := u.walk(e.Children); err != nil {
			return err
		}
		e.lastDescendant = int32(len(u.nodes) - 1)
	}
	return nil
}

// pager reads /v2/updates, in smaller pages while an instance struggles.
type pager struct {
	*client
	size, fullSize int
	// first is the time of the first update that it gave, and count the number of them.
	first time.Time
	count int64
}

// report measures progress in ledger time, since Scan does not say how many updates it has.
func (p *pager) report(ctx context.Context, page []update) {
	share := 1.0
	if p.count += int64(len(page)); len(page) > 0 {
		p.first = cmp.Or(p.first, page[0].EffectiveAt)
		share = pace.Share(p.first.Unix(), page[len(page)-1].EffectiveAt.Unix(), time.Now().Add(-time.Minute).Unix())
	}
	pace.Report(ctx, "updates", p.count, share)
}

// next returns the updates after a position. None means that no instance in reach has any.
func (p *pager) next(ctx context.Context, after *position) (page []update, err error) {
	fetch := func(in *instance) (err error) {
		page, err = p.fetch(ctx, in, after)
		return err
	}
	defer func() { p.report(ctx, page) }()
	if err := p.anywhere(ctx, fetch); err != nil || len(page) > 0 {
		return page, err
	}
	// An instance that lags answers as one that has caught up.
	for _, in := range slices.Clone(p.instances[1:]) {
		if time.Until(in.notBefore) <= 0 && p.attempt(ctx, in, fetch) == nil && len(page) > 0 {
			return page, nil
		}
	}
	return nil, ctx.Err()
}

func (p *pager) fetch(ctx context.Context, in *instance, after *position) ([]update, error) {
	request := struct {
		Size     int       `json:"page_size"`
		After    *position `json:"after,omitempty"`
		Encoding string    `json:"daml_value_encoding"`
	}{p.size, after, "compact_json"}
	var answer struct {
		Updates []update `json:"transactions"`
	}
	if err := p.call(ctx, in, "v2/updates", nil, request, &answer); err != nil {
		if statusOf(err) == http.StatusServiceUnavailable || errors.Is(err, errTooLarge) || errors.Is(err, context.DeadlineExceeded) {
			p.size = max(p.size/2, 1)
		}
		return nil, err
	}
	p.size = min(p.size+p.size/8+1, p.fullSize)
	if answer.Updates == nil {
		return nil, errors.New("its answer has no list of transactions")
	}
	// A network that was reset may have nothing after our position, for good.
	in.checked = len(answer.Updates) > 0
	return answer.Updates, checkPage(answer.Updates, after)
}

func checkPage(page []update, after *position) error {
	for i := range page {
		u := &page[i]
		if !u.position().follows(after) {
			return fmt.Errorf("update %.100q is out of order, at record time %.40q", u.ID, u.RecordTime)
		}
		if err := u.order(); err != nil {
			return fmt.Errorf("update %.100q: %w", u.ID, err)
		}
		after = new(u.position())
	}
	return nil
}

// A checkpoint is committed with each batch.
type checkpoint struct {
	DSO string `json:"dso_party_id"`
	// Start is where the store begins, and so where a re-read does. Nil is genesis.
	Start *position `json:"start"`
	// Snapshot means that the store begins with the contracts that were active at Start.
	Snapshot bool `json:"snapshot"`
	// After is the last update stored. It is nil until a snapshot is whole.
	After *position `json:"after"`
}

func (c checkpoint) atStart() checkpoint {
	if c.After = c.Start; c.Snapshot {
		c.After = nil
	}
	return c
}

func (c checkpoint) encode() json.RawMessage {
	text, _ := json.Marshal(c) // Strings and numbers always marshal.
	return text
}
