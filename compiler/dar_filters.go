package compiler

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/daml"
	"github.com/cindex-project/cindex/compiler/internal/derive"
	"github.com/cindex-project/cindex/compiler/internal/typed"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// FilterFile is the name of a filter, and the text of its file.
type FilterFile struct{ Name, Text string }

// Filters returns a typed filter for each template, interface and choice of the main package.
func (d *DAR) Filters() ([]FilterFile, error) {
	derived, err := derive.Filters(d.archive)
	var files []FilterFile
	for _, file := range derived {
		files = append(files, FilterFile(file))
	}
	return files, err
}

func libraryOf(dars []*DAR) *daml.Library {
	var archives []*daml.Archive
	for _, dar := range dars {
		archives = append(archives, dar.archive)
	}
	return daml.NewLibrary(archives...)
}

// Refine checks filters against the types of some DARs, and returns copies to
// compile, whose bare scalar columns have those types. When a filter is at
// fault, the error is a grammar.Diagnostics with the problems of them all.
func Refine(filters []*grammar.Filter, dars []*DAR) ([]*grammar.Filter, error) {
	library := libraryOf(dars)
	var refined []*grammar.Filter
	var problems grammar.Diagnostics
	for _, filter := range filters {
		if filter.View != nil {
			refined = append(refined, filter)
			continue
		}
		better, found := typed.Refine(library, filter)
		better.Warnings = slices.Concat(better.Warnings, found)
		refined, problems = append(refined, better), append(problems, found...)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return refined, nil
}

// Breaks returns an error for each thing that the DAR's packages would break,
// and the number of filters that name one of them. Given the DARs that are in
// use, it also holds bare columns to their types, and leaves out old warnings.
func (d *DAR) Breaks(filters []*grammar.Filter, inUse []*DAR) (broken grammar.Diagnostics, concerned int) {
	before, after := libraryOf(inUse), daml.Newest(d.archive)
	for _, filter := range filters {
		if filter.View != nil {
			continue
		}
		if typed.Covered(after, filter) {
			concerned++
		}
		refined, old := typed.Refine(before, filter)
		for _, found := range typed.Check(after, refined) {
			if found.Severity == grammar.SeverityError || !slices.Contains(old, found) {
				found.Severity = grammar.SeverityError
				broken = append(broken, found)
			}
		}
	}
	return broken, concerned
}

// KeepsTypes fails if the plan has lost the type that [Refine] gave an installed
// column whose expression is unchanged, as happens when a DAR is forgotten.
func (p *Plan) KeepsTypes(installed map[string]catalog.Entry) error {
	var lost []error
	for _, index := range p.Indexes {
		was, declared := installed[index.Entry.Name]
		if !declared {
			was = installed[index.RenamedFrom]
		}
		for _, old := range was.Columns {
			if slices.ContainsFunc(index.Entry.Columns, func(c catalog.Column) bool {
				return c.Name == old.Name && typed.Refines(old.Expression, c.Expression)
			}) {
				lost = append(lost, fmt.Errorf("column %q of %s is %s by a DAR, and would be rebuilt as jsonb: give that DAR with --dar, or write the column as '%s'",
					old.Name, index.Entry.Name, old.Type, old.Expression))
			}
		}
	}
	return errors.Join(lost...)
}
