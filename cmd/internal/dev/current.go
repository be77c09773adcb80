package dev

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cindex-project/cindex/cmd/internal/project"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

const reviewInterval = 500 * time.Millisecond

// advice is the end of a message, from the clause that names a command. That command would go to the user's own database.
var advice = regexp.MustCompile("[.;] [^.;]*`cindex .*")

// keepCurrent fills what has changed, says how that went, and then follows the store until ctx ends.
func (s *session) keepCurrent(ctx context.Context, changed []string, began time.Time) {
	_ = s.database.Refresh(ctx, runtime.RefreshOptions{}) // An index that stopped says why in its status.
	status := s.settle(ctx)
	if ctx.Err() != nil {
		return
	}
	changed = s.announce(status, changed, time.Since(began))
	s.open()
	var following sync.WaitGroup
	defer following.Wait()
	following.Go(func() {
		if err := s.database.Refresh(ctx, runtime.RefreshOptions{Follow: true}); err != nil && ctx.Err() == nil {
			s.board.broken(err)
		}
	})
	findings := map[string]finding{}
	for reviews := time.Tick(reviewInterval); ctx.Err() == nil; status = s.settle(ctx) {
		if remarks := s.review(ctx, status, findings); ctx.Err() == nil {
			changed = s.announce(status, changed, time.Since(began))
			s.board.remark(remarks)
		}
		select {
		case <-ctx.Done():
		case <-reviews:
		}
	}
}

// settle makes the decisions that would wait for an operator, since nothing here is worth keeping. One that does not apply yet is tried again later.
func (s *session) settle(ctx context.Context) runtime.Status {
	status, _ := s.database.Status(ctx) // The next look tries again.
	acted := false
	for _, index := range status.Indexes {
		switch {
		case index.State == catalog.Removed:
			acted = s.database.Drop(ctx, index.Name, runtime.DropOptions{}) == nil || acted
		case index.State == catalog.Diverged || index.Next != nil && index.Next.State == catalog.Gap:
			acted = s.database.Resume(ctx, nil, runtime.AcceptGap) == nil || acted
		case index.State == catalog.Gap && index.Next == nil:
			acted = s.database.Rebuild(ctx, index.Name) == nil || acted
		case index.Next != nil && index.Next.State == catalog.Blocked:
			discarded := s.database.Resume(ctx, []string{index.Name}, runtime.DiscardRows) == nil
			promoted := index.Next.Documents == 0 && s.database.Promote(ctx, index.Name) == nil
			acted = acted || discarded || promoted
		}
	}
	if acted {
		_ = s.database.Refresh(ctx, runtime.RefreshOptions{})
		status, _ = s.database.Status(ctx)
	}
	return status
}

// announce names the changed indexes that now serve, and returns the others.
func (s *session) announce(status runtime.Status, changed []string, took time.Duration) []string {
	var served []string
	for _, index := range status.Indexes {
		if slices.Contains(changed, index.Name) && index.State == catalog.Live && index.Next == nil {
			served = append(served, index.Name)
		}
	}
	if served != nil {
		fmt.Fprintf(s.Out, "Serving %s, after %.2f s.\n", strings.Join(served, ", "), took.Seconds())
	}
	return slices.DeleteFunc(changed, func(name string) bool { return slices.Contains(served, name) })
}

// A finding is what a filter's records say of it, while its index is in some state.
type finding struct {
	state   catalog.State
	remarks []string
}

// review says what is wrong with the filters that are installed. Findings keeps what took a reading of records to find.
func (s *session) review(ctx context.Context, status runtime.Status, findings map[string]finding) (remarks []string) {
	for _, warning := range s.current.Warnings {
		remarks = append(remarks, warning.String())
	}
	for _, index := range status.Indexes {
		state, message := index.State, index.Message
		if index.Next != nil {
			state, message = index.Next.State, index.Next.Message
		}
		filter := s.current.Filter(index.Name)
		if filter == nil {
			continue
		}
		if findings[index.Name].state != state {
			findings[index.Name] = finding{state, s.examine(ctx, filter, state)}
		}
		remarks = append(remarks, findings[index.Name].remarks...)
		switch {
		case s.PQS != nil && strings.Contains(message, "cindex ingest pqs"):
			remarks = append(remarks, fmt.Sprintf("%s: %s waits for its records to be copied from your PQS", filter.Path, index.Name))
		case state != catalog.Live && message != "":
			remarks = append(remarks, fmt.Sprintf("%s: %s is %s: %s", filter.Path, index.Name, state, advice.ReplaceAllString(message, "")))
		case index.Rejected > 0 && index.Next == nil && filter.View == nil:
			remarks = append(remarks, fmt.Sprintf("%s: warning: %s has skipped records, which the console lists under Rejects", filter.Path, index.Name))
		}
	}
	return remarks
}

// examine names the paths that no record has, and the place at which an index halted.
func (s *session) examine(ctx context.Context, filter *grammar.Filter, state catalog.State) (remarks []string) {
	if filter.View != nil || state != catalog.Live && state != catalog.Halted {
		return nil
	}
	filter, err := filter.Bind(s.Params)
	if err != nil {
		return nil
	}
	quiet, err := runtime.Open(ctx, runtime.Options{URL: s.URL, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil
	}
	defer quiet.Close()
	records, err := quiet.Explore(ctx, filter.From)
	if err != nil {
		return nil
	}
	for _, warning := range project.UnseenPaths(ctx, records, filter, runtime.Range{}) {
		remarks = append(remarks, warning.String())
	}
	if state == catalog.Halted {
		_, err := records.Run(ctx, io.Discard, runtime.RunOptions{Filter: filter, Query: project.Query(filter.Source, filter.Fields(), &filter.Where)})
		if failure, located := errors.AsType[grammar.Diagnostics](project.Locate(filter, err)); located {
			remarks = append(remarks, failure.Error())
		}
	}
	return remarks
}
