// Package trial runs a filter on records from a file, with no database, and
// compares the documents with expected ones.
package trial

import (
	"bytes"
	"cmp"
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
	// Name is set for the rows of a table. Key has the columns that tell those of a rollup or a view apart.
	Name string
	Key  []string
}

// Run makes the documents of the records. If one halts the filter, the result
// holds what came before it.
func Run(filter *grammar.Filter, records []Object) (result Result, err error) {
	documenter, err := runtime.NewDocumenter(filter)
	if err != nil {
		return result, err
	}
	database, present := newPreselector(filter, records), filter.Fields()
	for _, record := range records {
		if _, isTransaction := record.Members["events"].([]any); isTransaction {
			return result, fmt.Errorf("%s: this is a transaction of a ledger file, and not a record: pass the file as --ledger FILE, with --expect FOLDER", record.Place)
		}
		fields := withFields(filter.Source, present, record.Members)
		data := []byte(spell(fields))
		if !database.passes(fields, data) {
			continue
		}
		lines, err := documenter.Lines(data)
		for _, line := range lines {
			err = cmp.Or(err, result.add(record.Place, line))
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

// withFields gives a record the fields that the database would: each that is present for the filter, and no other of its source's.
func withFields(source grammar.Source, present []grammar.Field, given map[string]any) map[string]any {
	fields := maps.Clone(given)
	for _, field := range grammar.AllFields(source) {
		delete(fields, field.Name)
	}
	for _, field := range present {
		fields[field.Name] = given[field.Name]
	}
	return fields
}
