package participant

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
)

func TestRetry(t *testing.T) {
	busy, expired := &refusal{status: http.StatusServiceUnavailable}, &refusal{status: http.StatusUnauthorized}
	lost := interrupted(io.ErrUnexpectedEOF)
	many := slices.Repeat([]error{lost}, 3*maxFailures)
	for name, c := range map[string]struct {
		failures         []error
		follow, progress bool
		attempts         int
	}{
		"passing failures":        {failures: []error{busy, lost, &refusal{Category: 1}}, attempts: 4},
		"a lasting failure":       {failures: []error{lost, &refusal{status: http.StatusForbidden}}, follow: true, attempts: 2},
		"a new token is refused":  {failures: []error{expired, expired}, follow: true, attempts: 2},
		"tokens expire in time":   {failures: []error{expired, expired}, progress: true, attempts: 3},
		"too many in a row":       {failures: many, attempts: maxFailures},
		"progress between them":   {failures: many, progress: true, attempts: len(many) + 1},
		"a follower never leaves": {failures: many, follow: true, attempts: len(many) + 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := &reader{Options: Options{Follow: c.follow, Logger: slog.New(slog.DiscardHandler)}, client: &client{tokens: &tokens{}}}
			results, attempts := append(slices.Clone(c.failures), nil), 0
			err := r.retry(t.Context(), func() error {
				if attempts++; c.progress {
					r.steps++
				}
				return results[attempts-1]
			})
			if attempts != c.attempts || !errors.Is(err, results[attempts-1]) {
				t.Errorf("%s: %v after %d attempts, want %d", name, err, attempts, c.attempts)
			}
		})
	}
}
