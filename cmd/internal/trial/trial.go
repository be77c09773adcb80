// Package trial runs a filter on records from a file, with no database, and
// compares the documents with expected ones.
package trial

import (
	"bytes"
	"errors"
	"fmt"
	"maps"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
)

// Result is what a filter made of some records.
type Result struct {
	// Lines are the documents as `cindex run` prints them.
	Lines []byte
	// Documents are the same, decoded. The place of each is that of its record.
	Documents []Object
	// Skipped says why each record that on_error dropped failed.
	Skipped []error
}

// Run makes the documents of the records. If one halts the filter, the result
// holds what came before it.
func Run(filter *grammar.Filter, records []Object) (result Result, err error) {
	documenter, err := runtime.NewDocumenter(filter)
	if err != nil {
		return result, err
	}
	database := newPreselector(filter, records)
	for _, record := range records {
		fields := withEveryField(filter.Source, record.Members)
		data := []byte(spell(fields))
		if !database.passes(fields, data) {
			continue
		}
		line, kept, err := documenter.Line(data)
		if err == nil && kept {
			err = result.add(record.Place, line)
		}
		if err == nil {
			continue
		}
		err = fmt.Errorf("%s: %w", record.Place, err)
		if _, excusable := errors.AsType[*runtime.RecordError](err); !excusable || filter.OnError == grammar.OnErrorHalt {
			return result, err
		}
		result.Skipped = append(result.Skipped, err)
	}
	return result, nil
}

func (r *Result) add(place string, line []byte) error {
	document := Object{Place: place}
	if err := newDecoder(line).Decode(&document.Members); err != nil {
		return err
	}
	r.Documents = append(r.Documents, document)
	r.Lines = append(append(r.Lines, bytes.TrimSpace(line)...), '\n')
	return nil
}

func withEveryField(source grammar.Source, given map[string]any) map[string]any {
	fields := map[string]any{}
	for _, field := range grammar.Fields(source) {
		fields[field.Name] = nil
	}
	maps.Copy(fields, given)
	return fields
}
