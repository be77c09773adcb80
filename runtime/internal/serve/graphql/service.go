// Package graphql is the GraphQL face of the read path. It types a schema from the
// catalog, and answers each field through a query.Reader within the caller's scope.
// gqlparser parses and validates; gqlgen merges selections and describes the schema.
package graphql

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/live"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// The reasons that only GraphQL has.
const (
	invalidQuery query.Reason = "invalid_query"
	notInstalled query.Reason = "not_installed"
)

// Service answers GraphQL requests. It is safe for concurrent use.
type Service struct {
	db        pg.Querier
	reader    *query.Reader
	followers *live.Followers
	logger    *slog.Logger
	latest    atomic.Pointer[schema]
}

// New returns a service over the indexes in db.
func New(db pg.Querier, reader *query.Reader, followers *live.Followers, logger *slog.Logger) *Service {
	return &Service{db: db, reader: reader, followers: followers, logger: logger}
}

// Request is one operation. Numbers in Variables must be json.Number.
type Request struct {
	Query         string         `json:"query"`
	OperationName string         `json:"operationName"`
	Variables     map[string]any `json:"variables"`
	Extensions    map[string]any `json:"extensions"`
}

// Persisted reports whether it has only the hash of a query, as Apollo's link sends first.
func (r Request) Persisted() bool { return r.Query == "" && r.Extensions["persistedQuery"] != nil }

// Response has no Data when the request was refused as a whole.
type Response struct {
	Errors gqlerror.List
	Data   []byte
}

// JSON returns the response as it is sent.
func (r Response) JSON() []byte {
	if r.Errors == nil {
		return fmt.Appendf(nil, `{"data":%s}`+"\n", r.Data)
	}
	list, _ := json.Marshal(r.Errors) // Strings and integers always encode.
	if r.Data == nil {
		return fmt.Appendf(nil, `{"errors":%s}`+"\n", list)
	}
	return fmt.Appendf(nil, `{"errors":%s,"data":%s}`+"\n", list, r.Data)
}

// Refused is the response to a request that cannot be run.
func Refused(code, detail string) Response {
	return Response{Errors: gqlerror.List{{Message: detail, Extensions: map[string]any{"code": code}}}}
}

// Execute runs some queries in turn, within scope. They share the limits on time and size. It returns an
// error, which is not for the caller's eyes, only when the catalog cannot be read.
func (s *Service) Execute(ctx context.Context, scope query.Scope, requests []Request) ([]Response, error) {
	if len(requests) > maxBatch {
		return nil, refuse(query.LimitExceeded, "a batch may have %d operations", maxBatch)
	}
	current, err := s.schema(ctx)
	if err != nil {
		return nil, err
	}
	responses, bytesRead := make([]Response, len(requests)), 0
	for i, request := range requests {
		e := &execution{Service: s, schema: current, scope: scope, bytesRead: bytesRead}
		responses[i] = e.answer(ctx, request)
		bytesRead += len(responses[i].Data)
	}
	return responses, nil
}

func (e *execution) answer(ctx context.Context, request Request) Response {
	if request.Persisted() {
		// On these very words Apollo's link sends the whole query from then on.
		return Refused("PERSISTED_QUERY_NOT_SUPPORTED", "PersistedQueryNotSupported")
	}
	roots, refusals := plan(e.schema.types, request)
	switch {
	case refusals != nil:
		return Response{Errors: refusals}
	case subscribes(roots):
		return Refused(string(invalidQuery), "a subscription needs a WebSocket to this path, with the protocol graphql-transport-ws")
	case e.bytesRead > maxAnswerBytes:
		return Response{Errors: coded(tooLarge())}
	}
	return e.run(ctx, roots)
}

// schema reads the catalog each time, so that a request sees every migration that came before it.
func (s *Service) schema(ctx context.Context) (*schema, error) {
	indexes, err := catalog.All(ctx, s.db)
	if err != nil {
		return nil, errors.Join(err, pg.CheckCatalog(ctx, s.db))
	}
	if known := s.latest.Load(); known != nil && known.describes(indexes) {
		return known, nil
	}
	built, err := newSchema(indexes)
	if err == nil {
		s.latest.Store(built)
	}
	return built, err
}

// present keeps the database's own words for the log, since they can quote what the caller may not see.
func (s *Service) present(ctx context.Context, err error, root *selection) *gqlerror.Error {
	code, detail := "internal", "the request failed: the server's log has the cause"
	switch refusal, worded := errors.AsType[*query.Refusal](err); {
	case worded:
		code, detail = string(refusal.Reason), refusal.Detail
	case ctx.Err() != nil:
		code, detail = string(query.TimedOut), "the request took too long: ask for less"
	default:
		s.logger.Error("GraphQL field failed", "field", root.name, "error", err)
		if pg.Passing(err) {
			code, detail = "unavailable", "the database cannot answer now: try again, or see the server's log"
		}
	}
	shown := Refused(code, detail).Errors[0]
	if root.alias != "" {
		shown.Path = ast.Path{ast.PathName(root.alias)}
	}
	return shown
}

func refuse(reason query.Reason, format string, args ...any) error {
	return &query.Refusal{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}
