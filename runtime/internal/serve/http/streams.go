package http

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/live"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
)

// The limits on live connections. docs/events.md states them.
const (
	maxConnections     = 1000
	maxUserConnections = 100
	heartbeatEvery     = 15 * time.Second
	// sendTimeout is how long a client may take to accept one event.
	sendTimeout = 30 * time.Second
	// closeTimeout is how long it may take to accept the last one.
	closeTimeout = time.Second
)

// streams is the live connections of a server. They never finish by themselves, so
// http.Server.Shutdown would wait for the event streams in vain, and it forgets WebSockets.
type streams struct {
	stopping  context.Context
	followers *live.Followers
	all       *live.Quota
	users     *live.Quota
	open      sync.WaitGroup
}

func newStreams(stopping context.Context, events *feed.Feed) *streams {
	return &streams{stopping: stopping, followers: live.NewFollowers(events), all: live.NewQuota(maxConnections), users: live.NewQuota(maxUserConnections)}
}

func tooManyStreams(whose string, limit int) *problem {
	return newProblem(http.StatusTooManyRequests, "too_many_streams", fmt.Sprintf("%s has %d live connections open: close one", whose, limit))
}

// connect counts a connection. Its context ends when the server stops, or it leaves.
func (s *streams) connect(ctx context.Context) (_ context.Context, leave func(), err error) {
	release, ok := s.all.Take("")
	if !ok {
		return nil, nil, tooManyStreams("the server", maxConnections)
	}
	s.open.Add(1)
	ctx, end := context.WithCancelCause(ctx)
	forget := context.AfterFunc(s.stopping, func() { end(live.ErrStopping) })
	return ctx, func() {
		forget()
		end(nil)
		release()
		s.open.Done()
	}, nil
}

// admit starts the session of a connection's caller, whose token is in r.
// Callers without a token count as one user, unless there is no authentication.
func (a *api) admit(ctx context.Context, r *http.Request, caller query.Caller) (_ context.Context, leave func(), err error) {
	if !caller.Expires.IsZero() && time.Now().After(caller.Expires) {
		return nil, nil, live.ErrExpired // A WebSocket's header was checked before its first message.
	}
	if a.gate == nil {
		return live.Keep(ctx, caller, nil), func() {}, nil
	}
	leave, ok := a.streams.users.Take(caller.Subject)
	if !ok {
		return nil, nil, tooManyStreams("this user", maxUserConnections)
	}
	var token string
	if words := strings.Fields(r.Header.Get("Authorization")); len(words) == 2 {
		token = words[1]
	}
	identify := func(ctx context.Context) (query.Caller, error) { return a.gate.Identify(ctx, token) }
	return live.Keep(ctx, caller, identify), leave, nil
}

// ending words the reason for which a live connection is refused or ended.
func (a *api) ending(r *http.Request, cause error) *problem {
	switch {
	case errors.Is(cause, live.ErrExpired):
		return newProblem(http.StatusUnauthorized, "invalid_token", cause.Error())
	case errors.Is(cause, live.ErrStopping):
		return newProblem(http.StatusServiceUnavailable, "unavailable", cause.Error())
	}
	return a.denial(r, cause)
}

// refuseStream answers a request for a live connection that has not begun.
func (a *api) refuseStream(w http.ResponseWriter, r *http.Request, err error) {
	if p := a.ending(r, err); p.Status == http.StatusUnauthorized {
		a.refuse(w, r, access.From(r.Context()), p)
	} else {
		p.answer(w, r)
	}
}
