package pace

import "context"

// Progress is how far some long work has come.
type Progress struct {
	// Count is of some Unit, such as records.
	Unit  string
	Count int64
	// Share is from 0 to 1.
	Share float64
}

type watcherKey struct{}

// Watched returns a context under which long work tells watcher of its progress, as often as it likes.
func Watched(ctx context.Context, watcher func(Progress)) context.Context {
	return context.WithValue(ctx, watcherKey{}, watcher)
}

// Report tells the watcher of ctx, if there is one.
func Report(ctx context.Context, unit string, count int64, share float64) {
	if watcher, ok := ctx.Value(watcherKey{}).(func(Progress)); ok {
		watcher(Progress{unit, count, share})
	}
}

// Share is how far at lies between first and last.
func Share(first, at, last int64) float64 {
	if at >= last {
		return 1
	}
	return float64(at-first) / float64(last-first)
}
