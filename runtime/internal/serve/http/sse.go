package http

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/read/live"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
)

const eventStreamType = "text/event-stream"

func (a *api) eventStream(w http.ResponseWriter, r *http.Request) {
	if err := a.streamEvents(w, r); err != nil {
		a.refuseStream(w, r, err)
	}
}

// streamEvents returns an error only if the stream has not begun.
func (a *api) streamEvents(w http.ResponseWriter, r *http.Request) error {
	selection, given, err := historyParameters(r)
	if err != nil {
		return err
	}
	if given.Has("limit") {
		return invalidRequest("a stream takes no limit: close it when you have enough, or use /v1/events")
	}
	ctx, disconnect, err := a.streams.connect(r.Context())
	if err != nil {
		return err
	}
	defer disconnect()
	ctx, leave, err := a.admit(ctx, r, access.From(ctx))
	if err != nil {
		return err
	}
	defer leave()
	follower, err := a.streams.followers.Follow(ctx, selection, cmp.Or(r.Header.Get("Last-Event-ID"), given.Get("after")))
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	setStreamHeaders(w)
	if r.Method == http.MethodHead {
		return nil
	}
	out := eventWriter{w, http.NewResponseController(w)}
	defer context.AfterFunc(ctx, out.shortenDeadline)()
	if cause := out.relay(ctx, follower); cause != nil && r.Context().Err() == nil {
		out.shortenDeadline()
		a.ending(r, cause).endStream(w)
	}
	return nil
}

func setStreamHeaders(w http.ResponseWriter) {
	for name, value := range map[string]string{
		"Content-Type": eventStreamType, "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff",
		"X-Accel-Buffering": "no", "Connection": "close",
	} {
		w.Header().Set(name, value)
	}
}

func (p *problem) endStream(w http.ResponseWriter) {
	body, _ := json.Marshal(p)                              // Strings and an integer always encode.
	_, _ = fmt.Fprintf(w, "event: end\ndata: %s\n\n", body) // It fails only when the caller has gone.
}

// answer is write for a request that may come from an EventSource, which closes for good on any status
// but 200. It is told of a failure that can pass by a stream that ends at once, and so it connects again.
func (p *problem) answer(w http.ResponseWriter, r *http.Request) {
	passing := p.Status >= http.StatusInternalServerError || p.Status == http.StatusTooManyRequests
	accepted := strings.ToLower(strings.Join(r.Header.Values("Accept"), ","))
	if !passing || r.URL.Path != "/v1/events/stream" || !strings.Contains(accepted, eventStreamType) {
		p.write(w)
		return
	}
	setStreamHeaders(w)
	message := "retry: 2000\n"
	// By the standard, a message with no id at the start of a stream clears the client's.
	if place := r.Header.Get("Last-Event-ID"); place != "" {
		message += "id: " + place + "\n"
	}
	_, _ = io.WriteString(w, message) // It fails only when the caller has gone.
	p.endStream(w)
}

// eventWriter replaces the server's time-out for a whole answer with one for each message.
type eventWriter struct {
	w       http.ResponseWriter
	control *http.ResponseController
}

// shortenDeadline ends a blocked write soon.
func (e eventWriter) shortenDeadline() { _ = e.control.SetWriteDeadline(time.Now().Add(closeTimeout)) }

// relay returns why the stream must end, or nil if the client can no longer be told.
func (e eventWriter) relay(ctx context.Context, follower *live.Follower) error {
	message := fmt.Appendf(nil, "retry: 1000\nid: %s\n\n", follower.Cursor())
	for heartbeat := time.Tick(heartbeatEvery); e.send(ctx, message); {
		event, err := follower.Next(ctx, heartbeat)
		if err != nil {
			return err
		}
		if message = fmt.Appendf(nil, "id: %s\n", follower.Cursor()); event != nil {
			message = fmt.Appendf(message, "data: %s\n", event.JSON())
		}
		message = append(message, '\n')
	}
	return nil
}

func (e eventWriter) send(ctx context.Context, message []byte) (sent bool) {
	err := e.control.SetWriteDeadline(time.Now().Add(sendTimeout))
	if ctx.Err() != nil {
		e.shortenDeadline()
	}
	if err == nil {
		_, err = e.w.Write(message)
	}
	if err == nil {
		err = e.control.Flush()
	}
	return err == nil
}
