// Package pace owns waiting: a pause that a context ends, its growth after
// failures, and the pause that another service asks for.
package pace

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"
)

// Wait pauses, and reports whether ctx has outlasted the pause.
func Wait(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

// RetryAfter reads either form of the Retry-After header, up to longest. It gives 0 for anything else.
func RetryAfter(header string, now time.Time, longest time.Duration) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(min(seconds, uint64(longest/time.Second))) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(max(date.Sub(now), 0), longest)
	}
	return 0
}
