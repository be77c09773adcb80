// Package project joins a user's filters with what the compiler and the records say of them.
package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
)

// Project is some filters and their plan.
type Project struct {
	Filters []*grammar.Filter
	*compiler.Plan
}

// Filter returns the one of a name, or nil.
func (p *Project) Filter(name string) *grammar.Filter {
	if i := slices.IndexFunc(p.Filters, func(f *grammar.Filter) bool { return f.Name == name }); i >= 0 {
		return p.Filters[i]
	}
	return nil
}

// Query reads the records of a source that pass the SQL stage of where, or all if that is nil.
func Query(source grammar.Source, fields []grammar.Field, where *grammar.Expression) runtime.RecordQuery {
	query := compiler.Records(source, fields, where)
	return runtime.RecordQuery{Function: query.Function(), Names: query.Names, SQL: query.SQL}
}

// Locate turns the failure of a record into a diagnostic that points into the filter. It passes on any other error.
func Locate(filter *grammar.Filter, err error) error {
	if failed, ok := errors.AsType[*runtime.RecordError](err); ok {
		return grammar.Diagnostics{filter.ErrorAtFailure(failed.Column, failed.Message, "%v", err)}
	}
	return err
}

// censusSize is how many records are looked at before a path is given up on.
const censusSize = 10_000

// UnseenPaths warns of each path of a bound filter that no record of its names has. It ignores the rest of
// `where`, which a misspelt path makes false. Records that cannot be read give no warning.
func UnseenPaths(ctx context.Context, records *runtime.Records, filter *grammar.Filter, offsets runtime.Range) grammar.Diagnostics {
	census := filter.Census()
	if census.Complete() {
		return nil
	}
	seen := 0
	err := records.Each(ctx, Query(filter.Source, filter.Fields(), byNames(filter)), offsets, func(record []byte) bool {
		census.Count(record)
		seen++
		return seen < censusSize && !census.Complete()
	})
	if err != nil {
		return nil
	}
	return census.Warnings()
}

// byNames is the `where` that asks only for a filter's templates or choices, or nil if it names none.
func byNames(filter *grammar.Filter) *grammar.Expression {
	field := map[bool]string{false: ".template_fqn", true: ".choice_fqn"}[filter.Source == grammar.SourceExercises]
	var tests []string
	for _, name := range compiler.Records(filter.Source, nil, &filter.Where).Names {
		tests = append(tests, fmt.Sprintf("%s == %q", field, name))
	}
	where, err := grammar.ParseWhere(filter.Source, strings.Join(tests, " or "))
	if err != nil {
		return nil
	}
	return &where
}
