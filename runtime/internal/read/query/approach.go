package query

import (
	"fmt"
	"slices"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// planning is a value of PostgreSQL's plan_cache_mode.
type planning string

const (
	planOnce     planning = "force_generic_plan"
	planAsNeeded planning = "auto"
	planEachTime planning = "force_custom_plan"
)

// approach is how a statement reaches its rows. It changes what they cost, and never which they are.
type approach struct {
	planning planning
	// seek is nil unless one database index serves the rows.
	seek *seek
	// merged, unless zero, is how many audiences are read side by side in ledger order.
	merged int
	// narrow is set when all of the scope's rows are found by audience, and then sorted.
	narrow bool
	// walks is set when the planner is not to look for the scope's rows by their readers. It takes every
	// audience for equally large, and so would fetch and sort all rows of a party that has one large audience.
	walks bool
}

// serial reports whether the statement is to start no workers. A merge would start them anew for each audience.
func (a approach) serial() bool { return a.narrow || a.merged > 0 }

// chooseApproach keeps a plan only where no operand can make it a bad one.
func chooseApproach(index *catalog.Index, scope breadth, request Request) approach {
	a := approach{planning: planEachTime}
	keep := func(can bool) {
		if can && len(request.Include) == 0 {
			a.planning = planOnce
		}
	}
	switch equal, _ := sought(index, request.Filter); {
	case slices.Contains(equal, contractID) && index.HoldsRecords() && request.Totals == nil:
		// A contract's id is never frequent.
		if a.walks = true; len(request.Include) == 0 {
			a.planning = planAsNeeded
		}
		return a
	case !scope.indexed || request.AsOf != nil:
		return a
	case request.Totals != nil:
		a.narrow, a.walks = scope.narrow, scope.narrow
		return a
	}
	a.seek = findSeek(index, request)
	alone := !competes(index, request.Filter)
	switch {
	case scope.merged > 0 && alone && !request.Count && len(request.Include) == 0 && slices.Equal(scanOrder(index, request.Sort, nil), index.Key):
		a.planning, a.merged, a.walks = planOnce, scope.merged, true
	case scope.narrow:
		keep(alone || a.seek != nil)
		a.seek, a.narrow, a.walks = nil, true, true
	default:
		keep(a.seek != nil && !request.Count)
		a.walks = !request.Count && (a.seek != nil || len(request.Sort) == 0 || isLed(index, request.Sort[0].Field))
	}
	return a
}

// competes reports whether a database index could serve a filter better than the one on audiences, which goes on in ledger order.
func competes(index *catalog.Index, condition Condition) bool {
	competing := func(part Condition) bool { return competes(index, part) }
	switch condition := condition.(type) {
	case All:
		return slices.ContainsFunc(condition, competing)
	case Any:
		return slices.ContainsFunc(condition, competing)
	case Test:
		_, ordering := orderings[condition.Operator]
		return condition.Field == contractID || isLed(index, condition.Field) && (condition.Field != "_offset" || !ordering)
	case Not, Some:
		return true
	}
	return false
}

// first selects from rows, which is a FROM with its WHERE, at least the first so many in the order of terms.
// It may give more, and in another order, so its caller sorts them and cuts them short.
func (b *builder) first(columns, rows string, terms []term, limit int) string {
	cut := fmt.Sprintf("LIMIT %d", limit)
	if last := len(terms) - 1; b.planning == planOnce && !b.narrow && last > 0 && terms[last-1].tie {
		// This plan may not sort, and a database index leaves the contracts that tie in any order.
		terms, cut = terms[:last], fmt.Sprintf("FETCH FIRST %d ROWS WITH TIES", limit)
	}
	if b.merged > 0 {
		rows = b.merge(rows, terms)
	}
	return fmt.Sprintf("SELECT %s %s ORDER BY %s %s", columns, rows, orderBy(terms), cut)
}
