package live

import (
	"context"
	"errors"
	"reflect"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

func TestASessionFollowsItsCallersRights(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		revoked := errors.New("revoked")
		var checks atomic.Int64
		ctx := Keep(t.Context(), query.Caller{Scope: query.Everything(), Expires: time.Now().Add(time.Hour)}, func(context.Context) (query.Caller, error) {
			if checks.Add(1) > 1 {
				return query.Caller{}, revoked
			}
			return query.Caller{Scope: query.Parties("alice")}, nil
		})
		if !Scope(ctx).IsEverything() {
			t.Error("the session lacks the scope that it began with")
		}
		time.Sleep(recheckEvery)
		synctest.Wait()
		if !reflect.DeepEqual(Scope(ctx), query.Parties("alice")) || ctx.Err() != nil {
			t.Errorf("after one check: %v, %v", Scope(ctx), ctx.Err())
		}
		if <-ctx.Done(); !errors.Is(context.Cause(ctx), revoked) {
			t.Errorf("ended by %v", context.Cause(ctx))
		}
	})
}

func TestASessionEndsWithItsTokenOrWhenACheckHangs(t *testing.T) {
	hang := func(ctx context.Context) (query.Caller, error) { <-ctx.Done(); return query.Caller{}, ctx.Err() }
	for lifetime, want := range map[time.Duration]error{recheckEvery + time.Second: ErrExpired, time.Hour: context.DeadlineExceeded} {
		synctest.Test(t, func(t *testing.T) {
			ctx := Keep(t.Context(), query.Caller{Expires: time.Now().Add(lifetime)}, hang)
			if <-ctx.Done(); !errors.Is(context.Cause(ctx), want) {
				t.Errorf("ended by %v, want %v", context.Cause(ctx), want)
			}
		})
	}
}

func TestNoSessionHasNoRights(t *testing.T) {
	if !reflect.DeepEqual(Scope(t.Context()), query.Scope{}) {
		t.Error(Scope(t.Context()))
	}
}
