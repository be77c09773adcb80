package serve_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// post is safe to call from any goroutine. It returns the body of a 200 answer.
func post(ctx context.Context, server *harness.Server, index, body string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, server.URL+"/query/"+index, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", response.Status, text)
	}
	return string(text), err
}

func TestFollowsMigrations(t *testing.T) {
	p, server := notes(t)
	cursor := *server.Query("notes", `{"limit": 1}`).Next
	expectProblem(t, server.Post("/query/cells", `{}`), 404, "unknown_index", "cells")
	reading, stop := context.WithCancel(t.Context())
	defer stop()
	failure := make(chan error, 1)
	go func() {
		for reading.Err() == nil {
			body, err := post(t.Context(), server, "notes", `{"count": true}`)
			if err != nil || !strings.Contains(body, `"offset":30,"history_from":null,"state":"live","time":"2026-01-01T00:00:30.000000Z","rejected":0,"count":5}`) {
				failure <- fmt.Errorf("during the swap: %s %w", body, err)
				return
			}
		}
		failure <- nil
	}()

	p.Install(notesFilter+"again = 'party(.payload.owner)'\n", cellsFilter)
	expectProblem(t, server.Post("/query/cells", `{}`), 503, "index_not_current", "backfilling")
	if page := server.Query("cells", `{"allow_stale": true}`); page.Offset != nil || len(page.Documents) != 0 {
		t.Errorf("before its first refresh an index gave %+v", page)
	}
	p.Refresh()
	stop()
	check(t, <-failure)
	p.Refresh() // A swap gives way to a read that is slow to end.

	if got := ids(server.Query("notes", `{"filter": {"again": "carol"}}`)); got != "c" {
		t.Errorf("by the new column: got %q", got)
	}
	expectProblem(t, server.Post("/query/notes", `{"after": "`+cursor+`"}`), 410, "stale_cursor", "rebuilt")
}

func TestResetEndsCursors(t *testing.T) {
	p, server := notes(t)
	request := `{"after": "` + *server.Query("notes", `{"limit": 1}`).Next + `"}`
	server.Query("notes", request)
	p.Exec("UPDATE cindex_internal.sources SET resets = resets + 1")
	expectProblem(t, server.Post("/query/notes", request), 410, "stale_cursor", "reset")
}

func TestMinOffset(t *testing.T) {
	p, server := notes(t)
	answer := make(chan string, 1)
	p.Ingest(harness.Tx(40, harness.Archive(note, "a")))
	go func() {
		const request = `{"min_offset": 35, "live": true, "fields": ["_contract_id"]}`
		body, err := post(t.Context(), server, "notes", request)
		for err != nil && strings.Contains(err.Error(), "offset_not_reached") {
			// The refresh can take longer than the server waits.
			body, err = post(t.Context(), server, "notes", request)
		}
		answer <- fmt.Sprint(body, err)
	}()
	p.Refresh()
	if got := <-answer; !strings.HasPrefix(got, `{"documents":[{"_contract_id":"c"},{"_contract_id":"d"}],"next":null,"offset":40,"history_from":null,`) {
		t.Errorf("got %s", got)
	}
	response := server.Post("/query/notes", `{"min_offset": 41}`)
	expectProblem(t, response, 503, "offset_not_reached", "at offset 40")
	if response.Header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
}

// The order is: the request is sent, the index is seen to be behind, it catches up, and the request is answered.
func TestMinOffsetWaitsForTheRefresh(t *testing.T) {
	p, server := notes(t)
	// On a busy machine a refresh can take longer than the server waits, so a later one may be needed.
	for offset := int64(40); offset < 50; offset++ {
		sent, answer := make(chan struct{}), make(chan error, 1)
		trace := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { close(sent) }}
		go func() {
			_, err := post(httptrace.WithClientTrace(t.Context(), trace), server, "notes", fmt.Sprintf(`{"min_offset": %d}`, offset))
			answer <- err
		}()
		select {
		case <-sent:
		case err := <-answer:
			t.Fatalf("the answer came before any refresh: %v", err)
		}
		if behind := *server.Query("notes", "{}").Offset; behind >= offset {
			t.Fatalf("the index is already at offset %d", behind)
		}
		p.Ingest(harness.Tx(offset))
		p.Refresh()
		if err := <-answer; err == nil {
			return
		} else if !strings.Contains(err.Error(), "offset_not_reached") {
			t.Fatal(err)
		}
	}
	t.Error("no request waited for its offset")
}
