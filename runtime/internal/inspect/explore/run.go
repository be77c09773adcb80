package explore

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"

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

// Run writes a line for each document. After an error, out holds the batches before the failing one.
func (s *Source) Run(ctx context.Context, filter *grammar.Filter, query Query, offsets Range, out io.Writer) (result Result, err error) {
	documenter, err := NewDocumenter(filter)
	if err != nil {
		return result, err
	}
	r, err := s.newReader(ctx, query, offsets, false)
	if r == nil {
		return result, err
	}
	var batch bytes.Buffer
	records := 0
	err = r.each(ctx, func(record []byte) error {
		line, kept, err := documenter.Line(record)
		switch {
		case kept:
			batch.Write(append(line, '\n'))
			result.Documents++
		case filter.OnError == grammar.OnErrorSkip && s.drops(err):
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
func (s *Source) drops(err error) bool {
	failure, ok := errors.AsType[*RecordError](err)
	if ok {
		s.log.Warn("dropped a record", "contract_id", failure.ContractID, "error", failure.Error())
	}
	return ok
}

var errEnough = errors.New("the limit is reached")

// Preview writes a line for each record that where keeps, up to limit unless that is 0, and returns their number.
func (s *Source) Preview(ctx context.Context, where grammar.Expression, query Query, offsets Range, limit int64, out io.Writer) (shown int64, err error) {
	documenter, err := NewDocumenter(&grammar.Filter{Where: where})
	if err != nil {
		return 0, err
	}
	r, err := s.newReader(ctx, query, offsets, true)
	if r == nil {
		return 0, err
	}
	var line bytes.Buffer
	err = r.each(ctx, func(record []byte) error {
		if _, _, kept, err := documenter.match(record); s.drops(err) {
			return nil
		} else if !kept {
			return err
		}
		if err := json.Compact(&line, record); err != nil {
			return err
		}
		line.WriteByte('\n')
		if _, err := line.WriteTo(out); err != nil {
			return err
		}
		if shown++; shown == limit {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return shown, err
}
