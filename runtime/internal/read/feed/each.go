package feed

import (
	"context"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// Each calls give with every selected event that the indexes hold, in order, up to limit unless that is 0.
// After is a cursor, an event's id, or empty for the beginning.
func (f *Feed) Each(ctx context.Context, scope query.Scope, selection Selection, after string, limit int, give func(Event) error) (err error) {
	page, given := Page{More: true}, 0
	page.Next, err = f.Locate(ctx, selection, after)
	for err == nil && page.More && (limit == 0 || given < limit) {
		size := MaxLimit
		if limit > 0 {
			size = min(size, limit-given)
		}
		page, err = f.Read(ctx, scope, selection, page.Next, size)
		for i := 0; err == nil && i < len(page.Events); i++ {
			err = give(page.Events[i])
		}
		given += len(page.Events)
	}
	return err
}
