package query

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"
)

func TestMissingIndex(t *testing.T) {
	index, err := notes(t).catalog.Lookup(t.Context(), "notes")
	check(t, err)
	for body, want := range map[string]string{
		`{}`:                            "",
		`{"sort": ["-at"]}`:             "",
		`{"sort": ["-_offset"]}`:        "",
		`{"sort": ["amount", "round"]}`: "",
		`{"filter": {"amount": {"$gt": 1}, "owner": "x"}}`:                       "",
		`{"filter": {"body.n": 1, "_readers": "x", "owner": {"$ne": "x"}}}`:      "",
		`{"filter": {"$or": [{"owner": "x"}, {"even": true}]}}`:                  "",
		`{"sort": ["-round", "-owner", "amount"]}`:                               "round owner",
		`{"filter": {"owner": "x"}, "sort": ["-_offset"]}`:                       "owner",
		`{"filter": {"round": {"$in": [1]}, "owner": "x"}, "sort": ["-amount"]}`: "owner round amount",
		`{"filter": {"round": {"$gt": "x", "$lt": "y"}, "owner": "x"}}`:          "owner round",
		`{"filter": {"round": {"$gt": "x"}}, "sort": ["amount"]}`:                "round",
	} {
		if got := strings.Join(missingIndex(index, parsed(t, body)), " "); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestAdviceIsForSlowQueriesAndRare(t *testing.T) {
	index, err := notes(t).catalog.Lookup(t.Context(), "notes")
	check(t, err)
	var log strings.Builder
	a := newAdvisor(slog.New(slog.NewTextHandler(&log, nil)), time.Second)
	for _, step := range []struct {
		sort  string
		took  time.Duration
		err   error
		lines int
	}{
		{"round", time.Millisecond, nil, 0},
		{"round", time.Minute, context.Canceled, 0},
		{"round", time.Second, nil, 1},
		{"round", time.Second, nil, 1},
		{"owner", time.Millisecond, context.DeadlineExceeded, 2},
	} {
		a.observe(&statement{index: index, request: Request{Sort: []Order{{Field: step.sort}}}}, step.took, step.err)
		if strings.Count(log.String(), "\n") != step.lines {
			t.Fatalf("after %+v the log is %s", step, &log)
		}
	}
	if !a.due(advice{"notes", "indexes = [['round']]"}, time.Now().Add(adviceInterval)) {
		t.Error("the advice is never repeated")
	}
}
