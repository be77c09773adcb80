package http

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/coder/websocket"

	"github.com/cindex-project/cindex/runtime/internal/read/live"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
	"github.com/cindex-project/cindex/runtime/internal/serve/graphql"
)

const (
	subprotocol = "graphql-transport-ws"
	initTimeout = 5 * time.Second
	// closeForbidden is the protocol's code for a refused token. Its clients connect again, and ask for a new token.
	closeForbidden websocket.StatusCode = 4403
	// maxCloseReason is what fits in a close frame.
	maxCloseReason = 123
)

// socket is one WebSocket. gqlgen speaks the protocol over it; what it adds is a limit on
// the time of a write, and a close code that tells why the server ended the connection.
type socket struct {
	*websocket.Conn
	api     *api
	request *http.Request
	// admitted is the context of the caller's session, once there is one.
	admitted context.Context
	leave    func()
	closing  sync.Once
}

func (a *api) serveSocket(w http.ResponseWriter, r *http.Request, service *graphql.Service) {
	offered := strings.FieldsFunc(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ","), func(c rune) bool { return c == ',' || c == ' ' })
	if !slices.Contains(offered, subprotocol) {
		invalidRequest("a WebSocket must offer the subprotocol %s", subprotocol).write(w)
		return
	}
	ctx, leave, err := a.streams.connect(r.Context())
	if err != nil {
		a.problemFor(r, err).write(w)
		return
	}
	defer leave()
	// The guard has checked Origin.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}, InsecureSkipVerify: true})
	if err != nil {
		return // Accept has answered.
	}
	s := &socket{Conn: conn, api: a, request: r, admitted: ctx, leave: func() {}}
	defer func() {
		_ = s.WriteClose(int(websocket.StatusNormalClosure), "")
		s.leave()
	}()
	transport.Websocket{
		Implementation: s, InitFunc: s.admit, InitTimeout: initTimeout,
		PongOnlyInterval: heartbeatEvery, PayloadReadLimit: new(int64(maxBodyBytes)),
	}.Do(w, r.WithContext(ctx), service.Executor())
}

// admit prefers the token in connection_init, since a browser cannot set a header.
func (s *socket) admit(ctx context.Context, payload transport.InitPayload) (context.Context, *transport.InitPayload, error) {
	r, caller := s.request, access.From(ctx)
	var err error
	if given := authorizationIn(payload); given != "" {
		r = r.Clone(ctx)
		r.Header.Set("Authorization", given)
		caller, err = s.api.identify(r)
	}
	if err == nil {
		var leave func()
		if ctx, leave, err = s.api.admit(ctx, r, caller); err == nil {
			s.admitted, s.leave = ctx, leave
			// gqlgen cannot close a connection while a write is blocked.
			context.AfterFunc(ctx, func() { _ = s.WriteClose(int(websocket.StatusNormalClosure), "") })
			return ctx, nil, nil
		}
	}
	p := s.api.ending(r, err)
	s.api.refusals.Add(r.Context(), caller.Subject, r.Pattern, p.Detail+" (from "+r.RemoteAddr+")")
	s.closeFor(p, err)
	return s.admitted, nil, p
}

// authorizationIn finds the token wherever clients put it, and gives it as a header has it.
func authorizationIn(payload map[string]any) string {
	for _, key := range slices.Sorted(maps.Keys(payload)) {
		text, _ := payload[key].(string)
		headers, _ := payload[key].(map[string]any)
		switch strings.ToLower(key) {
		case "headers":
			text = authorizationIn(headers)
		case "authorization", "token", "authtoken", "accesstoken", "access_token":
		default:
			continue
		}
		if len(strings.Fields(text)) == 1 {
			return "Bearer " + text
		} else if text != "" {
			return text
		}
	}
	return ""
}

func (s *socket) closeFor(p *problem, cause error) {
	code := websocket.StatusTryAgainLater
	switch {
	case p.Status == http.StatusUnauthorized || p.Status == http.StatusForbidden:
		code = closeForbidden
	case errors.Is(cause, live.ErrStopping):
		code = websocket.StatusGoingAway
	}
	s.close(code, fmt.Sprintf("%s: %s", p.Code, p.Detail))
}

func (s *socket) close(code websocket.StatusCode, reason string) {
	s.closing.Do(func() {
		cut := time.AfterFunc(closeTimeout, func() { _ = s.CloseNow() })
		defer cut.Stop()
		_ = s.Conn.Close(code, strings.ToValidUTF8(reason[:min(len(reason), maxCloseReason)], "")) // It fails when the client has gone.
	})
}

func (s *socket) Accept(http.ResponseWriter, *http.Request, transport.WebsocketAcceptOptions) (transport.WebsocketConn, error) {
	return s, nil
}

func (s *socket) NextReader() (int, io.Reader, error) {
	kind, data, err := s.Read(context.Background())
	return int(kind), bytes.NewReader(data), err
}

// WriteJSON closes the connection if the client does not take the message in time.
func (s *socket) WriteJSON(message any) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), sendTimeout)
	defer cancel()
	if err = s.Write(ctx, websocket.MessageText, data); err != nil {
		_ = s.CloseNow()
	}
	return err
}

func (s *socket) WriteClose(code int, reason string) error {
	if cause := context.Cause(s.admitted); cause != nil && !errors.Is(cause, context.Canceled) {
		s.closeFor(s.api.ending(s.request, cause), cause)
	}
	s.close(websocket.StatusCode(code), reason)
	return nil
}

func (s *socket) Close() error { return s.CloseNow() }
