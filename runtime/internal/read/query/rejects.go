package query

import (
	"context"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/jackc/pgx/v5"
)

//go:embed rejects.sql
var rejectsSQL string

// rejectKey orders rejects. Encoded, it is their cursor.
type rejectKey struct {
	Index      string `json:"index"`
	Offset     int64  `json:"offset"`
	NodeID     int32  `json:"node_id"`
	ContractID string `json:"contract_id"`
}

type reject struct {
	rejectKey
	Template  string  `json:"template_fqn"`
	EventType string  `json:"event_type"`
	Column    *string `json:"column"`
	Error     string  `json:"error"`
}

// Rejects returns one page of the records within scope that an index has skipped,
// or that any has if index is empty. The page has no offset.
func (r *Reader) Rejects(ctx context.Context, scope Scope, index string, after string, limit int) (*Page, error) {
	if limit < 1 || limit > MaxLimit {
		return nil, refuse(LimitExceeded, "limit must be from 1 to %d: follow next for more rejects", MaxLimit)
	}
	from, err := readRejectKey(after)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	rejects, err := r.readRejects(ctx, scope, index, from, limit+1)
	if err != nil {
		return nil, explain(err, index, Request{After: after})
	}
	page := &Page{}
	if len(rejects) > limit {
		rejects = rejects[:limit]
		key, _ := json.Marshal(rejects[limit-1].rejectKey) // Strings and integers always encode.
		page.Next = base64.RawURLEncoding.EncodeToString(key)
	}
	for _, one := range rejects {
		document, _ := json.Marshal(one)
		page.Documents = append(page.Documents, document)
	}
	return page, nil
}

func readRejectKey(after string) (key rejectKey, err error) {
	if after == "" {
		return key, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(after)
	if err != nil || json.Unmarshal(text, &key) != nil || key.Index == "" {
		return key, malformedCursor()
	}
	return key, nil
}

func (r *Reader) readRejects(ctx context.Context, scope Scope, index string, from rejectKey, limit int) (rejects []reject, err error) {
	if index != "" {
		if _, err := r.catalog.Reload(ctx, index); err != nil {
			return nil, err
		}
	}
	view := "scoped_rejects"
	if scope.everything {
		view = "served_rejects"
	}
	var batch pgx.Batch
	batch.Queue(settingsSQL, settings(scope, planEachTime, false)...)
	batch.Queue(strings.Replace(rejectsSQL, "{view}", view, 1), index, from.Index, from.Offset, from.NodeID, from.ContractID, limit).
		Query(func(rows pgx.Rows) (err error) {
			rejects, err = pgx.CollectRows(rows, pgx.RowToStructByPos[reject])
			return err
		})
	err = r.pool.SendBatch(ctx, &batch).Close()
	return rejects, err
}
