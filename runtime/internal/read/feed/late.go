package feed

import (
	"context"
	"sync"
)

// lateness has, by feed, the highest offset to which a reader of several indexes has come while that one was behind.
type lateness map[string]int64

// overtaken returns what the gathered events add to it.
func (r *reading) overtaken() lateness {
	late := lateness{}
	if len(r.found) == 0 || r.selection.Stored {
		return late
	}
	top := r.found[len(r.found)-1].Offset
	for _, l := range r.tracks {
		if top > max(l.Offset, l.LateThrough) && !l.dropped && !l.Logged {
			late[l.Feed] = top
		}
	}
	return late
}

// lateMarks is what this process has noted, which is all that it has if it cannot write to the database.
type lateMarks struct {
	mutex sync.Mutex
	marks lateness
}

func (m *lateMarks) of(feed string) int64 {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if offset, noted := m.marks[feed]; noted {
		return offset
	}
	return -1
}

// noteLate must return before a page is given out, since its reader may come back with only an id.
func (f *Feed) noteLate(ctx context.Context, late lateness) {
	for feed, offset := range late {
		f.late.mutex.Lock()
		f.late.marks[feed] = max(f.late.marks[feed], offset)
		f.late.mutex.Unlock()
		const sql = "UPDATE cindex_internal.feeds SET late_through = $2 WHERE name = $1 AND late_through < $2"
		if _, err := f.primary.Exec(ctx, sql, feed, offset); err != nil {
			f.options.Logger.Debug("only this process knows that an index was overtaken", "feed", feed, "error", err)
		}
	}
}
