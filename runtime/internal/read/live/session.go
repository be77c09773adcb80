// Package live is what server-sent events and GraphQL subscriptions share: who may
// hold a stream and for how long, and following the feed. A stream pulls a page
// when its client has taken the one before, so nothing is ever queued for a client.
package live

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// recheckEvery is how often a session's token is identified again, and how long that may take.
const recheckEvery = 5 * time.Second

// The reasons for which the server ends a session, besides the errors of Identify.
var (
	ErrExpired  = errors.New("the token has expired: connect again with a new one")
	ErrStopping = errors.New("the server is stopping: connect again")
)

// session is a caller whose rights are kept current while it is connected.
type session struct{ scope atomic.Pointer[query.Scope] }

type sessionKey struct{}

// Scope returns what the caller of a context from Keep may see now. For any other context it is the zero scope.
func Scope(ctx context.Context) query.Scope {
	if s, ok := ctx.Value(sessionKey{}).(*session); ok {
		return *s.scope.Load()
	}
	return query.Scope{}
}

// Identify checks a session's token again, and returns the caller that it stands for now.
type Identify func(context.Context) (query.Caller, error)

// Keep starts a session for a caller. The context that it returns ends, with the cause, when the
// caller's token expires or is no longer accepted. A caller with no token is never identified again.
// Ctx must end when the client has gone.
func Keep(ctx context.Context, caller query.Caller, identify Identify) context.Context {
	s := &session{}
	s.scope.Store(&caller.Scope)
	ctx = context.WithValue(ctx, sessionKey{}, s)
	if caller.Expires.IsZero() {
		return ctx
	}
	ctx, end := context.WithCancelCause(ctx)
	go func() {
		expiry := time.AfterFunc(time.Until(caller.Expires), func() { end(ErrExpired) })
		defer expiry.Stop()
		end(s.recheck(ctx, identify))
	}()
	return ctx
}

// recheck returns when the rights cannot be confirmed, for whatever reason.
func (s *session) recheck(ctx context.Context, identify Identify) error {
	for tick := time.Tick(recheckEvery); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tick:
		}
		bounded, cancel := context.WithTimeout(ctx, recheckEvery)
		caller, err := identify(bounded)
		cancel()
		if err != nil {
			return err
		}
		s.scope.Store(&caller.Scope)
	}
}
