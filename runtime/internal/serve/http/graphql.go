package http

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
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
		requests, batched, err := readOperations(r)
		var responses []graphql.Response
		if err == nil {
			responses, err = service.Execute(ctx, access.From(ctx).Scope, requests)
		}
		switch {
		case err != nil:
			p := a.problemFor(r, err)
			send(w, p.Status, "application/json", graphql.Refused(p.Code, p.Detail).JSON())
		case batched:
			answers := make([][]byte, len(responses))
			for i, response := range responses {
				answers[i] = response.JSON()
			}
			send(w, http.StatusOK, "application/json", fmt.Appendf(nil, "[%s]\n", bytes.Join(answers, []byte(","))))
		case responses[0].Data == nil && requests[0].Query != "":
			send(w, http.StatusBadRequest, "application/json", responses[0].JSON())
		case responses[0].Errors != nil:
			send(w, http.StatusOK, "application/json", responses[0].JSON())
		default:
			sendTagged(w, r, responses[0].JSON())
		}
	}), http.MethodGet, http.MethodPost)
}

// readOperations reads one, or a batch: an array of them.
func readOperations(r *http.Request) (requests []graphql.Request, batched bool, err error) {
	requests = make([]graphql.Request, 1)
	if r.Method == http.MethodPost {
		body, readErr := io.ReadAll(r.Body)
		if _, large := errors.AsType[*http.MaxBytesError](readErr); large {
			return nil, false, newProblem(http.StatusRequestEntityTooLarge, string(query.LimitExceeded), fmt.Sprintf("the body is larger than %d bytes", maxBodyBytes))
		}
		body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
		if batched = bytes.HasPrefix(body, []byte("[")); !batched {
			body = slices.Concat([]byte("["), body, []byte("]"))
		}
		err = errors.Join(readErr, decodeExactly(body, &requests))
	} else {
		values := r.URL.Query()
		requests[0].Query, requests[0].OperationName = values.Get("query"), values.Get("operationName")
		for name, into := range map[string]*map[string]any{"variables": &requests[0].Variables, "extensions": &requests[0].Extensions} {
			err = errors.Join(err, decodeExactly([]byte(cmp.Or(values.Get(name), "null")), into))
		}
	}
	unfit := func(one graphql.Request) bool {
		return strings.TrimSpace(one.Query) == "" && !one.Persisted() || !utf8.ValidString(one.Query)
	}
	if err != nil || len(requests) == 0 || len(requests) > 1 && !batched || slices.ContainsFunc(requests, unfit) {
		return nil, false, invalidRequest(`POST UTF-8 JSON like {"query": "{ __typename }", "variables": {}} or an array of those, or GET with the same URL parameters`)
	}
	return requests, batched, nil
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
