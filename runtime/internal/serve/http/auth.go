package http

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
)

// authenticate puts the caller in the context of every request that it lets through.
func (a *api) authenticate(routes *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := a.identify(r)
		if err != nil {
			_, r.Pattern = routes.Handler(r)
			a.refuse(w, r, caller, a.denial(r, err))
			return
		}
		routes.ServeHTTP(w, r.WithContext(access.With(r.Context(), caller)))
	})
}

func (a *api) identify(r *http.Request) (query.Caller, error) {
	headers := r.Header.Values("Authorization")
	switch {
	case a.gate == nil:
		return access.Unchecked(), nil
	case len(headers) == 0:
		return query.Caller{}, nil
	}
	words := strings.Fields(headers[0])
	if len(headers) > 1 || len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return query.Caller{}, newProblem(http.StatusUnauthorized, "invalid_token", "send one Authorization header: Bearer, then the token")
	}
	ctx, cancel := context.WithTimeout(r.Context(), query.Timeout)
	defer cancel()
	return a.gate.Identify(ctx, words[1])
}

func (a *api) denial(r *http.Request, err error) *problem {
	switch {
	case errors.Is(err, access.ErrBadToken):
		return newProblem(http.StatusUnauthorized, "invalid_token", err.Error())
	case errors.Is(err, access.ErrNoRights):
		return newProblem(http.StatusForbidden, "no_rights", err.Error())
	case errors.Is(err, access.ErrUndecided):
		a.logger.Error("cannot identify a caller", "error", err)
		return newProblem(http.StatusServiceUnavailable, "auth_unavailable", access.ErrUndecided.Error()+": try again, or see the server's log")
	}
	return a.problemFor(r, err)
}

// refuse records the route and not the URL, where a caller may have put a token.
func (a *api) refuse(w http.ResponseWriter, r *http.Request, caller query.Caller, p *problem) {
	a.refusals.Add(r.Context(), caller.Subject, r.Pattern, p.Detail+" (from "+r.RemoteAddr+")")
	switch p.Code {
	case "invalid_token":
		w.Header().Set("WWW-Authenticate", `Bearer realm="cindex", error="invalid_token"`)
	case "token_required":
		w.Header().Set("WWW-Authenticate", `Bearer realm="cindex"`)
	}
	p.answer(w, r)
}

// forOperators refuses everyone else.
func (a *api) forOperators(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch caller := access.From(r.Context()); {
		case caller.Operator:
			next.ServeHTTP(w, r)
		case caller.Expires.IsZero():
			a.refuse(w, r, caller, newProblem(http.StatusUnauthorized, "token_required", "this route needs an operator's token"))
		default:
			a.refuse(w, r, caller, newProblem(http.StatusForbidden, "operator_required", "this route needs a user with an operator role"))
		}
	})
}
