package access

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

const (
	fetchTimeout  = 5 * time.Second
	maxFetchBytes = 1 << 20
)

// statusError is an answer other than 200.
type statusError int

func (s statusError) Error() string { return fmt.Sprintf("the answer has status %d", int(s)) }

func isHTTP(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

// fetch decodes the JSON at address. Several requests can be waiting for it, so it outlives the one that started it.
func fetch(ctx context.Context, client *http.Client, address, token string, into any) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if err = statusError(response.StatusCode); response.StatusCode == http.StatusOK {
		err = json.NewDecoder(io.LimitReader(response.Body, maxFetchBytes)).Decode(into)
	}
	if err != nil {
		return fmt.Errorf("GET %s: %w", request.URL.Redacted(), err)
	}
	return nil
}
