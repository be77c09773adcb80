package participant

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

const (
	requestTimeout  = time.Minute
	pingInterval    = 20 * time.Second
	maxMessageBytes = ledger.MaxLineBytes
)

var errTooLarge = fmt.Errorf("the participant sent a message past the limit of %d MiB", maxMessageBytes>>20)

// errSocketless means that only the list routes can be used, as behind the nginx of Splice's Compose validator.
var errSocketless = errors.New("WebSockets do not reach the participant")

// client makes single attempts at calls and streams.
type client struct {
	url    string
	http   *http.Client
	tokens *tokens
	// socketless is set once a proxy has refused a WebSocket.
	socketless bool
}

func (c *client) header(ctx context.Context) (http.Header, error) {
	header := http.Header{}
	token, err := c.tokens.get(ctx)
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	return header, err
}

// fetch is a GET, or a POST when there is a body.
func (c *client) fetch(ctx context.Context, path string, body []byte) ([]byte, error) {
	if body == nil {
		return c.send(ctx, http.MethodGet, path, nil)
	}
	return c.send(ctx, http.MethodPost, path, body)
}

func (c *client) send(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if request.Header, err = c.header(ctx); err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, interrupted(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %w", path, readRefusal(response))
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxMessageBytes+1))
	if err != nil {
		return nil, interrupted(err)
	}
	if len(data) > maxMessageBytes {
		return nil, errTooLarge
	}
	return data, nil
}

func (c *client) call(ctx context.Context, path string, body []byte, result any) error {
	data, err := c.fetch(ctx, path, body)
	if err != nil {
		return err
	}
	return decode(path, data, result)
}

func decode(path string, data []byte, result any) error {
	if err := json.Unmarshal(data, result); err != nil {
		return fmt.Errorf("%s did not answer as a JSON Ledger API v2 does; check url in [sources.ledger]: %w", path, err)
	}
	return nil
}

// stream sends a request over a WebSocket and hands over each message. Only a clean close returns nil.
func (c *client) stream(ctx context.Context, path string, request []byte, handle func(*message) error) error {
	conn, err := c.dial(ctx, path, request)
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseNow() }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var readCount atomic.Int64
	go keepAlive(ctx, conn, &readCount)
	for {
		readCount.Add(1)
		_, data, err := conn.Read(ctx)
		readCount.Add(1)
		switch {
		case websocket.CloseStatus(err) == websocket.StatusNormalClosure:
			return nil
		case errors.Is(err, websocket.ErrMessageTooBig):
			return errTooLarge
		case err != nil:
			return interrupted(fmt.Errorf("%s: %w", path, err))
		}
		var m message
		if err := json.Unmarshal(data, &m); err != nil {
			return fmt.Errorf("%s sent a message that cindex cannot read: %w", path, err)
		}
		if m.Code != "" {
			return fmt.Errorf("%s: %w", path, &m.refusal)
		}
		if err := handle(&m); err != nil {
			return err
		}
	}
}

func (c *client) dial(ctx context.Context, path string, request []byte) (*websocket.Conn, error) {
	if c.socketless {
		return nil, errSocketless
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	header, err := c.header(ctx)
	if err != nil {
		return nil, err
	}
	conn, response, err := websocket.Dial(ctx, c.url+path, &websocket.DialOptions{
		HTTPClient: c.http, HTTPHeader: header, Subprotocols: []string{"daml.ws.auth"},
	})
	if err != nil && response != nil && response.StatusCode != http.StatusSwitchingProtocols {
		if c.socketless = slices.Contains([]int{http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusUpgradeRequired}, response.StatusCode); c.socketless {
			return nil, errSocketless
		}
		return nil, fmt.Errorf("open a WebSocket on %s: %w", path, readRefusal(response))
	}
	if err != nil {
		return nil, interrupted(err)
	}
	conn.SetReadLimit(maxMessageBytes)
	if err := conn.Write(ctx, websocket.MessageText, request); err != nil {
		_ = conn.CloseNow()
		return nil, interrupted(err)
	}
	return conn, nil
}

// keepAlive closes a connection that stops answering. readCount is odd during a read. Only a read
// takes in pongs, so a missing one counts only if one and the same read waited throughout.
func keepAlive(ctx context.Context, conn *websocket.Conn, readCount *atomic.Int64) {
	for ticks := time.Tick(pingInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		before := readCount.Load()
		waiting, cancel := context.WithTimeout(ctx, pingInterval)
		err := conn.Ping(waiting)
		cancel()
		if err != nil && before%2 == 1 && readCount.Load() == before {
			_ = conn.CloseNow()
			return
		}
	}
}
