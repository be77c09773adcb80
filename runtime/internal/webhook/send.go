package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

const (
	maxResponseBytes = 64 << 10
	maxRetryAfter    = time.Hour
	timedOut         = "timed out"
)

// Attempt is one request. It holds nothing that the receiver wrote but the status.
type Attempt struct {
	At           time.Time `json:"at"`
	Milliseconds int64     `json:"duration_ms"`
	Status       int       `json:"status,omitempty"`
	Error        string    `json:"error,omitempty"`

	retryAfter time.Duration
}

func (a Attempt) succeeded() bool { return a.Status/100 == 2 }

// sender posts to one endpoint, over connections of its own.
type sender struct {
	url     string
	client  *http.Client
	secrets *secrets
}

func newSender(g *guard, address string, keys *secrets, timeout time.Duration) (*sender, error) {
	target, err := g.parse(address)
	if err != nil {
		return nil, err
	}
	// With no Proxy, the environment's is not used: it would dial for us, unchecked.
	transport := &http.Transport{
		DialContext: func(ctx context.Context, _, hostPort string) (net.Conn, error) {
			return g.dial(ctx, target.Scheme, hostPort)
		},
		TLSClientConfig:        &tls.Config{MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:    timeout,
		MaxIdleConnsPerHost:    maxOpen,
		IdleConnTimeout:        time.Minute,
		MaxResponseHeaderBytes: maxResponseBytes,
		DisableCompression:     true,
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &sender{url: address, secrets: keys, client: &http.Client{Transport: transport, CheckRedirect: stay, Timeout: timeout}}, nil
}

func (s *sender) send(ctx context.Context, id string, body []byte) Attempt {
	start := time.Now()
	attempt := Attempt{At: start.UTC()}
	if response, err := s.post(ctx, id, body, start); err != nil {
		attempt.Error = describe(err)
	} else {
		// The body is read only so that the connection can be used again.
		_, _ = io.CopyN(io.Discard, response.Body, maxResponseBytes)
		_ = response.Body.Close()
		attempt.Status = response.StatusCode
		attempt.retryAfter = pace.RetryAfter(response.Header.Get("Retry-After"), time.Now(), maxRetryAfter)
	}
	attempt.Milliseconds = time.Since(start).Milliseconds()
	return attempt
}

func (s *sender) post(ctx context.Context, id string, body []byte, at time.Time) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "cindex")
	if err := s.secrets.sign(request.Header, id, at, body); err != nil {
		return nil, err
	}
	return s.client.Do(request)
}

// describe uses words of our own, since the client's can quote the URL or what the receiver sent.
func describe(err error) string {
	for _, known := range []error{errNotPublic, errNotHTTPS, syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.EHOSTUNREACH, syscall.ENETUNREACH} {
		if errors.Is(err, known) {
			return known.Error()
		}
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "the host name did not resolve"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the receiver's certificate is not trusted, has expired or is for another name"
	}
	if failure, ok := errors.AsType[*url.Error](err); ok && failure.Timeout() {
		return timedOut
	}
	return "the connection ended without a valid HTTP answer"
}

// String gives the status, or why there is none.
func (a Attempt) String() string {
	if a.Status == 0 {
		return a.Error
	}
	return fmt.Sprintf("HTTP %d", a.Status)
}
