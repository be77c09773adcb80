package scan

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/cindex-project/cindex/runtime/internal/ingest/outbound"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

const (
	maxResponseBytes = 128 << 20
	requestTimeout   = 2 * time.Minute
	firstPause       = 100 * time.Millisecond
	longestPause     = 30 * time.Second
	longestRetry     = time.Hour
	// maxFailures is how many failures in a row end a run that does not follow.
	maxFailures = 8
)

var (
	errTooLarge     = fmt.Errorf("the response is larger than %d MiB", maxResponseBytes>>20)
	errOtherNetwork = errors.New("it serves another network, or this one was reset")
)

// An instance is one super validator's Scan.
type instance struct {
	base *url.URL
	// checked is set while it is known to serve our network.
	checked   bool
	pauses    *pace.Backoff
	notBefore time.Time
}

// client spreads requests over time, and over instances when one fails.
type client struct {
	http      *http.Client
	log       *slog.Logger
	instances []*instance
	limiter   *rate.Limiter
	follow    bool
	// dso is the network's DSO party. When empty, the first instance to answer sets it.
	dso string
}

type statusError struct {
	code int
	text string
}

func (e statusError) Error() string { return fmt.Sprintf("status %d: %.200q", e.code, e.text) }

func statusOf(err error) int {
	failure, _ := errors.AsType[statusError](err)
	return failure.code
}

func newClient(options Options) (*client, error) {
	trusting, err := outbound.TLS{CAFile: options.CAFile}.Client()
	if err != nil {
		return nil, err
	}
	c := &client{http: trusting, log: options.Logger, follow: options.Follow, limiter: rate.NewLimiter(rate.Limit(options.Rate), 1)}
	for i, text := range options.URLs {
		base, err := url.Parse(text)
		if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
			return nil, fmt.Errorf("URL %d of Scan is not valid: write it as https://HOST/api/scan", i+1)
		}
		c.instances = append(c.instances, &instance{base: base, pauses: pace.NewBackoff(firstPause, longestPause)})
	}
	return c, nil
}

// anywhere runs work on the first instance that can do it, which then stays first.
func (c *client) anywhere(ctx context.Context, work func(*instance) error) error {
	for {
		in := slices.MinFunc(c.instances, func(a, b *instance) int { return a.notBefore.Compare(b.notBefore) })
		err := c.attempt(ctx, in, work)
		if err == nil {
			return nil
		}
		permanent := errors.Is(err, errOtherNetwork) || statusOf(err) == http.StatusBadRequest
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case permanent && len(c.instances) > 1:
			c.log.Warn("leaving out an instance of Scan", "error", err.Error())
			c.instances = slices.DeleteFunc(c.instances, func(other *instance) bool { return other == in })
		case permanent, !c.follow && !slices.ContainsFunc(c.instances, func(other *instance) bool { return other.pauses.Failures() < maxFailures }):
			return err
		default:
			c.log.Warn("reading Scan failed; trying again", "error", err.Error())
		}
	}
}

// attempt runs work once on an instance that serves our network. After a failure the instance is left alone for a while.
func (c *client) attempt(ctx context.Context, in *instance, work func(*instance) error) error {
	err := c.check(ctx, in)
	if err == nil {
		err = work(in)
	}
	if err == nil {
		in.pauses.Reset()
		in.notBefore = time.Time{}
		i := slices.Index(c.instances, in)
		c.instances[0], c.instances[i] = in, c.instances[0]
		return nil
	}
	in.checked = false
	in.backOff()
	return fmt.Errorf("the Scan at %s: %w", in.base.Host, err)
}

func (in *instance) backOff() {
	if until := time.Now().Add(in.pauses.NextBackOff()); until.After(in.notBefore) {
		in.notBefore = until
	}
}

func (c *client) check(ctx context.Context, in *instance) error {
	if in.checked {
		return nil
	}
	var answer struct {
		Party string `json:"dso_party_id"`
	}
	switch err := c.call(ctx, in, "v0/dso-party-id", nil, nil, &answer); {
	case err != nil:
		return err
	case answer.Party == "":
		return errors.New("it names no DSO party: check that its URL ends in /api/scan")
	case c.dso != "" && c.dso != answer.Party:
		return fmt.Errorf("%w: its DSO party is %.100q and ours is %q. Give each network a database of its own", errOtherNetwork, answer.Party, c.dso)
	}
	c.dso, in.checked = answer.Party, true
	return nil
}

// call makes one request, when the rate and the instance allow it. With a body it is a POST.
func (c *client) call(ctx context.Context, in *instance, route string, query url.Values, body, answer any) error {
	if !pace.Wait(ctx, time.Until(in.notBefore)) {
		return ctx.Err()
	}
	if err := c.limiter.Wait(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	address := in.base.JoinPath(route)
	address.RawQuery = query.Encode()
	request, err := newRequest(ctx, address, body)
	if err != nil {
		return err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	switch {
	case response.StatusCode != http.StatusOK:
		in.notBefore = time.Now().Add(pace.RetryAfter(response.Header.Get("Retry-After"), time.Now(), longestRetry))
		return fmt.Errorf("/%s: %w", route, statusError{response.StatusCode, string(text)})
	case err != nil:
		return err
	case len(text) > maxResponseBytes:
		return errTooLarge
	}
	return json.Unmarshal(text, answer)
}

func newRequest(ctx context.Context, address *url.URL, body any) (*http.Request, error) {
	if body == nil {
		return http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	}
	text, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(text))
	if err == nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return request, err
}
