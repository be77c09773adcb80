package query

import (
	"slices"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// Scope is the set of rows that a caller may see. The zero value sees only public indexes.
type Scope struct {
	everything bool
	// Both lists are sorted, with no party twice.
	parties, observers []string
}

// Everything is the scope of a caller who may see every row.
func Everything() Scope { return Scope{everything: true} }

// Parties is the scope of the rows that have one of the parties among their readers.
func Parties(parties ...string) Scope { return Scope{parties: union(parties)} }

// Observed is the scope of the rows of which one of the parties is both an observer and a reader.
func Observed(parties ...string) Scope { return Scope{observers: union(parties)} }

// Or returns the scope of the rows that are in either.
func (s Scope) Or(other Scope) Scope {
	if s.everything || other.everything {
		return Everything()
	}
	return Scope{parties: union(s.parties, other.parties), observers: union(s.observers, other.observers)}
}

// IsEverything reports whether the scope holds every row.
func (s Scope) IsEverything() bool { return s.everything }

// Lists returns the parties given to Parties, and those given to Observed.
func (s Scope) Lists() (parties, observers []string) {
	return slices.Clone(s.parties), slices.Clone(s.observers)
}

// limits reports whether the scope can hide a row of the index.
func (s Scope) limits(index *catalog.Index) bool { return !s.everything && !index.Public }

// readers lists parties of which every row in the scope has one among its readers.
func (s Scope) readers() literal { return arrayLiteral(union(s.parties, s.observers), catalog.Text) }

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
