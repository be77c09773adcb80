// Package access decides who a caller is and what it may see: tokens, the
// participant's user rights, our own roles, and the audit log.
package access

import (
	"context"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// Unchecked is the caller of a server that has no authentication.
func Unchecked() query.Caller { return query.Caller{Scope: query.Everything(), Operator: true} }

type callerKey struct{}

// With returns a context that carries the caller.
func With(ctx context.Context, caller query.Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// From returns the caller of a request, or the zero Caller if there is none.
func From(ctx context.Context) query.Caller {
	caller, _ := ctx.Value(callerKey{}).(query.Caller)
	return caller
}
