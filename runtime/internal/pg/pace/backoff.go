package pace

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Backoff gives the pauses after failures in a row. They double up to a limit, and each is shortened by
// up to half at random, so that callers who failed together part ways. One goroutine at a time may use it.
type Backoff struct {
	pauses   backoff.ExponentialBackOff
	failures int
	atLeast  time.Duration
}

// NewBackoff returns a Backoff whose first pause is at most first, and whose every pause is at most longest.
func NewBackoff(first, longest time.Duration) *Backoff {
	// The library spreads a pause to both sides. A third to each side of three quarters is from a half to the whole.
	middle := func(whole time.Duration) time.Duration { return whole / 4 * 3 }
	return &Backoff{pauses: backoff.ExponentialBackOff{
		InitialInterval: middle(min(first, longest)), MaxInterval: middle(longest), Multiplier: 2, RandomizationFactor: 1.0 / 3,
	}}
}

// NextBackOff counts a failure, and returns the pause after it.
func (b *Backoff) NextBackOff() time.Duration {
	pause := max(b.pauses.NextBackOff(), b.atLeast)
	b.failures, b.atLeast = b.failures+1, 0
	return pause
}

// Failures is how many pauses were given since the last Reset.
func (b *Backoff) Failures() int { return b.failures }

// Reset starts again from the first pause.
func (b *Backoff) Reset() {
	b.pauses.Reset()
	b.failures = 0
}

// AtLeast lengthens the next pause to what another service asked for.
func (b *Backoff) AtLeast(pause time.Duration) { b.atLeast = pause }

// Retry calls attempt until it succeeds, or fails and does not ask to be called again. It tells
// notify, which may be nil, of each failure that a pause follows. If ctx ends it returns ctx.Err().
func (b *Backoff) Retry(ctx context.Context, attempt func() (again bool, err error), notify func(err error, pause time.Duration)) error {
	_, err := backoff.Retry(ctx, func() (none struct{}, err error) {
		again, err := attempt()
		if !again {
			err = backoff.Permanent(err)
		}
		return none, err
	}, backoff.WithBackOff(b), backoff.WithMaxElapsedTime(0), backoff.WithNotify(notify))
	if ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
		return ctx.Err()
	}
	return err
}
