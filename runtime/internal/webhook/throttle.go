package webhook

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"time"
)

const (
	// A server starts with firstOpen requests open to one endpoint, and never has more than maxOpen.
	firstOpen, maxOpen = 4, 32
	// cautiousStep is how many successes earn one more request, once the receiver has had too many.
	cautiousStep = 16
	// unrelatedFor is how long refusals are not put down to the number of requests, after one that was alone got one.
	unrelatedFor = time.Minute
)

// throttle fits the number of open requests to the receiver. One that works on few at a time keeps the
// rest waiting, so their answers come ever later: the limit rises while they are prompt, and falls before they time out.
type throttle struct {
	timeout time.Duration
	// free holds a token for each request that may start.
	free chan struct{}

	mutex               sync.Mutex
	limit, tokens, open int
	started             int64
	// fastest is the time of a success that did not wait at the receiver, and usual a moving average.
	fastest, usual time.Duration
	// prompt is when the latest request began that was answered with little waiting, and answered when the latest success came.
	prompt, answered time.Time
	cautious         bool
	successes        int
	unrelatedUntil   time.Time
}

// flight is one open request.
type flight struct {
	number int64
	// among counts the requests that were open as it began, itself included.
	among int
}

func newThrottle(timeout time.Duration) *throttle {
	t := &throttle{timeout: timeout, free: make(chan struct{}, maxOpen), limit: firstOpen}
	t.balance()
	return t
}

// acquire waits until a request may start. Either begin or release must follow if it reports true.
func (t *throttle) acquire(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-t.free:
		return true
	}
}

func (t *throttle) release() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.tokens--
	t.balance()
}

func (t *throttle) begin() flight {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.open++
	t.started++
	return flight{t.started, t.open}
}

// end learns from an answer. A refusal counts only the first time, since a receiver may always refuse some one event.
func (t *throttle) end(f flight, attempt Attempt, firstTry bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	alone, crowd := f.among == 1 && f.number == t.started, max(f.among, t.open)
	switch refused := attempt.Status == http.StatusTooManyRequests || attempt.Status == http.StatusServiceUnavailable; {
	case attempt.succeeded():
		t.succeeded(f, attempt, alone)
	case attempt.Error == timedOut && !alone && !t.hadRoom(attempt.At, crowd):
		t.halve(crowd)
	case refused && firstTry && alone:
		t.cautious, t.unrelatedUntil = false, attempt.At.Add(unrelatedFor)
	case refused && firstTry && attempt.At.After(t.unrelatedUntil):
		t.halve(crowd)
	}
	t.open--
	t.tokens--
	t.balance()
}

// hadRoom reports whether a request that timed out did so by itself, and not for waiting: a much later one
// was answered promptly, or the receiver went on answering so fast that the whole crowd had time.
func (t *throttle) hadRoom(began time.Time, crowd int) bool {
	return t.prompt.Sub(began) > t.timeout/10 || t.answered.After(began) && t.usual*time.Duration(crowd) < t.timeout/2
}

func (t *throttle) halve(crowd int) {
	t.limit, t.cautious, t.successes = min(t.limit, max(crowd/2, 1)), true, 0
}

func (t *throttle) succeeded(f flight, attempt Attempt, alone bool) {
	took := time.Duration(max(attempt.Milliseconds, 1)) * time.Millisecond
	if alone || t.fastest == 0 || took < t.fastest {
		t.fastest = took
	}
	t.usual, t.answered = (7*cmp.Or(t.usual, took)+took)/8, time.Now()
	waited, spare := took-t.fastest, t.timeout-t.fastest
	if waited > spare/2 {
		t.limit = min(t.limit, max(int(float64(f.among)*float64(t.fastest+spare/2)/float64(took)), 1))
	}
	if waited > spare/4 {
		return
	}
	if attempt.At.After(t.prompt) {
		t.prompt = attempt.At
	}
	if t.successes++; !t.cautious {
		// So many end in half the time allowed even if the receiver takes them one by one.
		safe := int(t.timeout / 2 / t.usual)
		t.limit = min(max(t.limit, safe, min(t.limit+1, 2*f.among)), maxOpen)
	} else if t.successes >= cautiousStep {
		t.limit, t.successes = min(t.limit+1, maxOpen), 0
		t.cautious = t.limit < maxOpen
	}
}

// balance makes as many tokens as the limit. Those in use go when their requests end.
func (t *throttle) balance() {
	for ; t.tokens < t.limit; t.tokens++ {
		t.free <- struct{}{}
	}
	for ; t.tokens > t.limit; t.tokens-- {
		select {
		case <-t.free:
		default:
			return
		}
	}
}
