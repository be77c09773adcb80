package graphql

import (
	"context"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/cindex-project/cindex/runtime/internal/read/live"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// maxOperations is how many operations one connection may have running.
const maxOperations = 20

// results gives an operation's responses in turn, and then nil. One with no Data ends the operation as an error.
type results func(ctx context.Context) *Response

func once(answer func(ctx context.Context) Response) results {
	done := false
	return func(ctx context.Context) *Response {
		if done {
			return nil
		}
		done = true
		return new(answer(ctx))
	}
}

// executor runs the operations of one WebSocket for gqlgen's transport.
type executor struct {
	*Service
	running atomic.Int32
}

// Executor returns the executor for one connection, whose context must come from live.Keep.
func (s *Service) Executor() graphql.GraphExecutor { return &executor{Service: s} }

const resultsKey = "results"

// CreateOperationContext runs before the connection's next message is read. So a
// subscription has its starting point by the time that a later message is answered.
// It leaves refusals to DispatchOperation: the transport would follow them with a
// "complete", which the protocol forbids.
func (x *executor) CreateOperationContext(ctx context.Context, params *graphql.RawParams) (*graphql.OperationContext, gqlerror.List) {
	var next results
	var refusals gqlerror.List
	if x.running.Add(1) > maxOperations {
		refusals = coded(refuse(query.LimitExceeded, "a connection may run %d operations at once: complete one", maxOperations))
	} else {
		next, refusals = x.start(ctx, Request{Query: params.Query, OperationName: params.OperationName, Variables: params.Variables})
	}
	if refusals != nil {
		next = once(func(context.Context) Response { return Response{Errors: refusals} })
	}
	operation := &graphql.OperationContext{RecoverFunc: graphql.DefaultRecover}
	operation.Stats.SetExtension(resultsKey, next)
	return operation, nil
}

func (x *executor) start(ctx context.Context, request Request) (results, gqlerror.List) {
	ctx, cancel := context.WithTimeout(ctx, query.Timeout)
	defer cancel()
	current, err := x.schema(ctx)
	if err != nil {
		return nil, gqlerror.List{x.present(ctx, err, &selection{})}
	}
	roots, refusals := plan(current.types, request)
	if refusals != nil {
		return nil, refusals
	}
	if subscribes(roots) {
		next, err := x.subscribe(ctx, current, roots[0])
		if err != nil {
			return nil, gqlerror.List{x.present(ctx, err, roots[0])}
		}
		return next, nil
	}
	return once(func(ctx context.Context) Response {
		ctx, cancel := context.WithTimeout(ctx, query.Timeout)
		defer cancel()
		e := &execution{Service: x.Service, schema: current, scope: live.Scope(ctx)}
		return e.run(ctx, roots)
	}), nil
}

func (x *executor) DispatchOperation(ctx context.Context, operation *graphql.OperationContext) (graphql.ResponseHandler, context.Context) {
	next := operation.Stats.GetExtension(resultsKey).(results)
	return func(ctx context.Context) *graphql.Response {
		if response := next(ctx); response != nil && ctx.Err() == nil {
			if response.Data != nil {
				return &graphql.Response{Data: response.Data, Errors: response.Errors}
			}
			for _, err := range response.Errors {
				transport.AddSubscriptionError(ctx, err)
			}
		}
		x.running.Add(-1)
		return nil
	}, ctx
}

func (x *executor) DispatchError(_ context.Context, list gqlerror.List) *graphql.Response {
	return &graphql.Response{Errors: list}
}
