package pace

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestPausesDoubleUpToTheLongest(t *testing.T) {
	for _, longest := range []time.Duration{time.Second, time.Minute, math.MaxInt64 / 2} {
		b := NewBackoff(3*time.Second, longest)
		for range 50 {
			whole := min(3*time.Second, longest)
			for failures := 1; failures <= 70; failures++ {
				if got := b.NextBackOff(); got < whole/2-time.Microsecond || got > whole || b.Failures() != failures {
					t.Fatalf("failure %d, counted as %d: %v, want from half of %v to all of it", failures, b.Failures(), got, whole)
				}
				whole = min(2*whole, longest)
			}
			b.Reset()
		}
	}
}

func TestRetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		passing, lasting := errors.New("passing"), errors.New("lasting")
		for _, last := range []error{nil, lasting} {
			b, results := NewBackoff(time.Second, time.Minute), []error{passing, passing, passing, last}
			var obeyed []bool
			err := b.Retry(t.Context(), func() (bool, error) {
				if b.Failures() == 1 {
					b.AtLeast(time.Hour)
				}
				err := results[b.Failures()]
				return errors.Is(err, passing), err
			}, func(_ error, pause time.Duration) { obeyed = append(obeyed, pause == time.Hour) })
			if !errors.Is(err, last) || !slices.Equal(obeyed, []bool{false, true, false}) {
				t.Errorf("got %v, want %v; the pauses that were the asked one: %v", err, last, obeyed)
			}
		}
	})
}

func TestRetryEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	fail := func() (bool, error) { return true, errors.New("passing") }
	err := NewBackoff(time.Hour, time.Hour).Retry(ctx, fail, func(error, time.Duration) { cancel(errors.New("a signal")) })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
