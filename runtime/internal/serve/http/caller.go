package http

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

const maxNamedParties = 100

// describedCaller tells callers of their own rights, so that a client can drop what it may no longer show.
type describedCaller struct {
	Operator bool `json:"operator"`
	// Reads is false for one who sees only public rows.
	Reads   bool     `json:"reads"`
	Parties []string `json:"parties"`
	// Rights changes whenever the rights do.
	Rights    string `json:"rights"`
	ExpiresIn *int64 `json:"expires_in"`
}

func describeCaller(caller query.Caller) describedCaller {
	readers, observers := caller.Scope.Lists()
	parties := append([]string{}, slices.Compact(slices.Sorted(slices.Values(slices.Concat(readers, observers))))...)
	digest := sha256.Sum256(fmt.Appendf(nil, "%t %t %q %q", caller.Operator, caller.Scope.IsEverything(), parties, slices.Sorted(slices.Values(readers))))
	described := describedCaller{
		Operator: caller.Operator, Reads: caller.Scope.IsEverything() || len(parties) > 0,
		Parties: parties[:min(len(parties), maxNamedParties)], Rights: fmt.Sprintf("%x", digest[:8]),
	}
	if !caller.Expires.IsZero() {
		described.ExpiresIn = new(int64(time.Until(caller.Expires).Seconds()))
	}
	return described
}
