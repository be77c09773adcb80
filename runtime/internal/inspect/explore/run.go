package explore

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/cindex-project/cindex/grammar"
)

// batchSize is how many records are evaluated before their documents are written.
const batchSize = 100

// Result is what a completed run did.
type Result struct {
	Documents, Dropped int64
	// Cursor resumes after the run. It is empty when PQS holds no transaction up to there.
	Cursor string
}

// RunOptions says what Run reads.
type RunOptions struct {
	Filter *grammar.Filter
	Query  Query
	Range  Range
}

// Run writes a line for each document. After an error, out holds the batches before the failing one.
func (s *Source) Run(ctx context.Context, out io.Writer, options RunOptions) (result Result, err error) {
	documenter, err := NewDocumenter(options.Filter)
	if err != nil {
		return result, err
	}
	r, err := s.newReader(ctx, options.Query, options.Range, false)
	if r == nil {
		return result, err
	}
	var batch bytes.Buffer
	records := 0
	err = r.each(ctx, func(record []byte) error {
		lines, err := documenter.Lines(record)
		for _, line := range lines {
			batch.Write(append(line, '\n'))
			result.Documents++
		}
		switch {
		case options.Filter.OnError == grammar.OnErrorSkip && s.drops(options.Filter, err):
			result.Dropped++
		case err != nil:
			return err
		}
		if records++; records%batchSize != 0 {
			return nil
		}
		_, err = batch.WriteTo(out)
		return err
	})
	if err == nil {
		_, err = batch.WriteTo(out)
	}
	if err == nil && r.at.Last != (transaction{}) {
		result.Cursor = r.at.token()
	}
	return result, err
}

// drops reports whether err is one record's failure, and if so logs it.
func (s *Source) drops(filter *grammar.Filter, err error) bool {
	failure, ok := errors.AsType[*RecordError](err)
	if ok {
		place := filter.ErrorAtFailure(failure.Column, failure.Message, "")
		s.log.Warn("dropped a record", "contract_id", failure.ContractID, "error", failure.Error(), "at", fmt.Sprintf("%s:%d:%d", place.File, place.Line, place.Column))
	}
	return ok
}

var errEnough = errors.New("the limit is reached")

// Each shows visit the records of a range, which may start before the oldest offset, until it returns false. It logs nothing.
func (s Source) Each(ctx context.Context, query Query, offsets Range, visit func(record []byte) bool) error {
	s.log = slog.New(slog.DiscardHandler)
	r, err := s.newReader(ctx, query, offsets, true)
	if r == nil {
		return err
	}
	err = r.each(ctx, func(record []byte) error {
		if visit(record) {
			return nil
		}
		return errEnough
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// PreviewOptions says what Preview reads. Its Range may start before the oldest offset.
type PreviewOptions struct {
	Source grammar.Source
	Where  grammar.Expression
	Query  Query
	Range  Range
	// Limit is the most records to write. Zero is no limit.
	Limit int64
}

// Preview writes a line for each record that `where` keeps, and returns their number. One on which it raises is logged and left out.
func (s *Source) Preview(ctx context.Context, out io.Writer, options PreviewOptions) (shown int64, err error) {
	filter := &grammar.Filter{Source: options.Source, Where: options.Where}
	documenter, err := NewDocumenter(filter)
	if err != nil {
		return 0, err
	}
	r, err := s.newReader(ctx, options.Query, options.Range, true)
	if r == nil {
		return 0, err
	}
	var line bytes.Buffer
	err = r.each(ctx, func(record []byte) error {
		if kept, err := documenter.Lines(record); s.drops(filter, err) {
			return nil
		} else if kept == nil {
			return err
		}
		if err := json.Compact(&line, record); err != nil {
			return err
		}
		line.WriteByte('\n')
		if _, err := line.WriteTo(out); err != nil {
			return err
		}
		if shown++; shown == options.Limit {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return shown, err
}
