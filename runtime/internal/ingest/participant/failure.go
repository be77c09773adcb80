package participant

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

const (
	minBackoff = 100 * time.Millisecond
	maxBackoff = 30 * time.Second
	// maxFailures is how many failures in a row end a run that does not follow.
	maxFailures = 8

	grpcPermissionDenied = 7
	grpcUnauthenticated  = 16
)

// refusal is an error that the participant, or a proxy before it, sent.
type refusal struct {
	Code     string `json:"code"`
	Cause    string `json:"cause"`
	Category int    `json:"errorCategory"`
	GRPCCode int    `json:"grpcCodeValue"`

	// status is 0 for an error inside a stream.
	status     int
	retryAfter time.Duration
}

func readRefusal(response *http.Response) *refusal {
	r := &refusal{status: response.StatusCode}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // The status alone is enough.
	if json.Unmarshal(body, r) != nil || r.Code == "" {
		r.Code, r.Cause = response.Status, string(body)
	}
	r.retryAfter = pace.RetryAfter(response.Header.Get("Retry-After"), time.Now(), 10*maxBackoff)
	return r
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("the participant answered %.100s %.300q", r.Code, r.Cause)
	switch {
	case r.Code == "PARTICIPANT_PRUNED_DATA_ACCESSED":
		return text + ": " + prunedAdvice
	case r.unauthenticated():
		return text + ": it wants a valid token; check token_env, token_file or oauth2 in [sources.ledger]"
	case r.forbidden():
		return text + ": grant the token's user CanReadAs for each party in [sources.ledger]"
	}
	return text
}

const prunedAdvice = `that history is pruned, so ingest into a new database with start = "active-contracts"`

func (r *refusal) unauthenticated() bool {
	return r.status == http.StatusUnauthorized || r.GRPCCode == grpcUnauthenticated
}

func (r *refusal) forbidden() bool {
	return r.status == http.StatusForbidden || r.GRPCCode == grpcPermissionDenied
}

func (r *refusal) temporary() bool {
	const transient, deadline, pastTheEnd, grpcInternal = 1, 3, 12, 13
	return r.Category >= transient && r.Category <= deadline || r.Category == pastTheEnd || r.GRPCCode == grpcInternal ||
		r.status == http.StatusTooManyRequests || r.status == http.StatusRequestTimeout || r.status >= http.StatusInternalServerError
}

func hasStatus(err error, status int) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status == status
}

// interruption is a failure of the connection, which another attempt may not meet.
type interruption struct{ error }

func (i interruption) Unwrap() error { return i.error }

func untrusted(err error) bool {
	_, is := errors.AsType[*tls.CertificateVerificationError](err)
	return is
}

func interrupted(err error) error {
	if untrusted(err) {
		return fmt.Errorf("%w: set ca_file to the authority that signed it", err)
	}
	return interruption{err}
}

// retry repeats attempt, with backoff, while it fails for a reason that may pass.
// An attempt that moves r.steps counts as the first failure.
func (r *reader) retry(ctx context.Context, attempt func() error) error {
	pauses, rejected := pace.NewBackoff(minBackoff, maxBackoff), false
	return pauses.Retry(ctx, func() (bool, error) {
		before := r.steps
		err := attempt()
		if r.steps != before {
			pauses.Reset()
			rejected = false
		}
		_, again := errors.AsType[interruption](err)
		refused, isRefusal := errors.AsType[*refusal](err)
		if isRefusal {
			again = refused.temporary() || refused.unauthenticated() && !rejected
			pauses.AtLeast(refused.retryAfter)
			if refused.unauthenticated() || refused.status == 0 {
				r.client.tokens.forget()
			}
		}
		rejected = isRefusal && refused.unauthenticated()
		return again && (r.Follow || pauses.Failures()+1 < maxFailures), err
	}, func(err error, pause time.Duration) {
		r.Logger.Warn("reading the participant failed; trying again", "error", err.Error(), "in", pause.Round(time.Millisecond))
	})
}
