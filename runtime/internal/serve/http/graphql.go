package http

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
	"github.com/cindex-project/cindex/runtime/internal/serve/graphql"
)

// graphQL answers in GraphQL's own shape of error, which is what its clients read.
func (a *api) graphQL() http.Handler {
	service := graphql.New(a.pool, a.reader, a.streams.followers, a.logger)
	return only(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
			a.serveSocket(w, r, service)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), query.Timeout)
		defer cancel()
		var response graphql.Response
		request, err := readOperation(r)
		if err == nil {
			response, err = service.Execute(ctx, access.From(ctx).Scope, request)
		}
		switch {
		case err != nil:
			p := a.problemFor(r, err)
			send(w, p.Status, "application/json", graphql.Refused(p.Code, p.Detail).JSON())
		case response.Data == nil:
			send(w, http.StatusBadRequest, "application/json", response.JSON())
		case response.Errors != nil:
			send(w, http.StatusOK, "application/json", response.JSON())
		default:
			sendTagged(w, r, response.JSON())
		}
	}), http.MethodGet, http.MethodPost)
}

func readOperation(r *http.Request) (request graphql.Request, err error) {
	if r.Method == http.MethodPost {
		body, readErr := io.ReadAll(r.Body)
		if _, large := errors.AsType[*http.MaxBytesError](readErr); large {
			return request, newProblem(http.StatusRequestEntityTooLarge, string(query.LimitExceeded), fmt.Sprintf("the body is larger than %d bytes", maxBodyBytes))
		}
		err = errors.Join(readErr, decodeExactly(bytes.TrimPrefix(body, []byte("\uFEFF")), &request))
	} else {
		values := r.URL.Query()
		request.Query, request.OperationName = values.Get("query"), values.Get("operationName")
		if text := values.Get("variables"); text != "" {
			err = decodeExactly([]byte(text), &request.Variables)
		}
	}
	if err != nil || strings.TrimSpace(request.Query) == "" || !utf8.ValidString(request.Query) {
		return request, newProblem(http.StatusBadRequest, string(query.InvalidRequest),
			`POST UTF-8 JSON like {"query": "{ __typename }", "variables": {}}, or GET with the same URL parameters`)
	}
	return request, nil
}

// decodeExactly keeps the digits of every number.
func decodeExactly(text []byte, into any) error {
	if !utf8.Valid(text) || !json.Valid(text) {
		return errors.New("not JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}
