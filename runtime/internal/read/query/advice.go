package query

import (
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

const (
	adviceInterval = 10 * time.Minute
	// maxAdvice bounds the lines of one interval, and the memory that they take.
	maxAdvice = 256
	// maxAdvisedColumns is more than a useful database index has.
	maxAdvisedColumns = 4
)

// advisor logs the database index that a slow query lacked. It names columns, never an operand.
type advisor struct {
	logger *slog.Logger
	slow   time.Duration

	mutex sync.Mutex
	given map[advice]time.Time
}

type advice struct{ index, line string }

func newAdvisor(logger *slog.Logger, slow time.Duration) *advisor {
	return &advisor{logger: logger, slow: slow, given: map[advice]time.Time{}}
}

func (a *advisor) observe(s *statement, took time.Duration, err error) {
	if !timedOut(err) && (err != nil || took < a.slow) {
		return
	}
	columns := missingIndex(s.index, s.request)
	if columns == nil {
		return
	}
	quoted := make([]string, len(columns))
	for i, name := range columns {
		quoted[i] = tomlString(name)
	}
	line := "indexes = [[" + strings.Join(quoted, ", ") + "]]"
	if a.due(advice{s.index.Name, line}, time.Now()) {
		a.logger.Warn("slow query: add to the filter, with version = 2: "+line, "index", s.index.Name, "took", took.Round(time.Millisecond))
	}
}

// tomlString prefers single quotes, which neither log format escapes, so that the line can be pasted.
func tomlString(text string) string {
	if strings.ContainsRune(text, '\'') || strings.ContainsFunc(text, unicode.IsControl) {
		return string(appendString(nil, text)) // TOML has JSON's escapes.
	}
	return "'" + text + "'"
}

func (a *advisor) due(wanted advice, now time.Time) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	maps.DeleteFunc(a.given, func(_ advice, at time.Time) bool { return now.Sub(at) >= adviceInterval })
	if _, recent := a.given[wanted]; recent || len(a.given) >= maxAdvice {
		return false
	}
	a.given[wanted] = now
	return true
}

// missingIndex returns the columns that a request tests for equality, then those that
// it sorts by, or else one that it bounds. It returns nil when a database index
// already leads with a column of the filter or, lacking those, of the sort.
func missingIndex(index *catalog.Index, request Request) []string {
	if index.RollupOf != "" || index.Computed() {
		return nil // Neither declares indexes.
	}
	equal, bounded := sought(index, request.Filter)
	var sorted []string
	for _, order := range request.Sort {
		if request.Totals != nil || !indexable(index, order.Field) || order.Descending != request.Sort[0].Descending {
			break
		}
		sorted = append(sorted, order.Field)
	}
	leads := slices.Concat(equal, bounded)
	if len(leads) == 0 {
		leads = sorted[:min(1, len(sorted))]
	}
	if len(leads) == 0 || slices.ContainsFunc(leads, func(name string) bool { return isLed(index, name) }) {
		return nil
	}
	slices.Sort(equal)
	if len(bounded) > 0 && (len(sorted) == 0 || len(equal) == 0 && !slices.Contains(bounded, sorted[0])) {
		sorted = bounded[:1]
	}
	columns := slices.Compact(equal)
	for _, name := range sorted {
		if name == "_offset" && index.HoldsRecords() {
			break // Every database index ends in the key.
		}
		if !slices.Contains(columns, name) {
			columns = append(columns, name)
		}
	}
	return columns[:min(len(columns), maxAdvisedColumns)]
}

// sought returns the columns that every matching row has equal to an operand, and those that it has within a bound.
func sought(index *catalog.Index, condition Condition) (equal, bounded []string) {
	switch condition := condition.(type) {
	case All:
		for _, part := range condition {
			moreEqual, moreBounded := sought(index, part)
			equal, bounded = append(equal, moreEqual...), append(bounded, moreBounded...)
		}
	case Test:
		switch _, ordering := orderings[condition.Operator]; {
		case !indexable(index, condition.Field):
		case condition.Operator == Equal || condition.Operator == In:
			equal = []string{condition.Field}
		case ordering:
			bounded = []string{condition.Field}
		}
	}
	return equal, bounded
}

// indexable leaves out jsonb and lists, whose tests no btree serves.
func indexable(index *catalog.Index, name string) bool {
	column, ok := index.Column(name)
	return ok && column.Type != catalog.JSON && column.Type != catalog.TextArray
}

func isLed(index *catalog.Index, name string) bool {
	return name == "_offset" && index.HoldsRecords() || slices.Contains(index.Leading, name)
}
