// Package access decides who a caller is and what it may see: tokens, the
// participant's user rights, our own roles, and the audit log.
package access

import (
	"context"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// Caller is whoever made a request. The zero value has no token, and sees only public indexes.
type Caller struct {
	// Subject is the token's "sub", or empty.
	Subject string
	Scope   query.Scope
	// Operator allows the routes that describe or change the installation. It shows no rows by itself.
	Operator bool
	// Expires is when the token ends, or zero without one.
	Expires time.Time
}

// Unchecked is the caller of a server that has no authentication.
func Unchecked() Caller { return Caller{Scope: query.Everything(), Operator: true} }

type callerKey struct{}

// With returns a context that carries the caller.
func With(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// From returns the caller of a request, or the zero Caller if there is none.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
