package sqltext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/diagnostic"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

// These checks report only what is certain. The migration makes the full ones, from PostgreSQL's analysis of the query.

var (
	clockWords = []string{"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}
	// changingCalls give another result from one call to the next.
	changingCalls = []string{
		"now", "clock_timestamp", "statement_timestamp", "transaction_timestamp", "timeofday", "random", "random_normal", "gen_random_uuid", "nextval",
	}
	timeTypes = []string{"timestamptz", "timestamp", "date", "zone"}
)

// Changing reports what would make the result depend on when the query runs. It can let now() pass.
func (q *Query) Changing(mayUseNow bool) (problems []syntax.Problem) {
	for i, t := range q.tokens {
		ours := !q.is(i-1, ".", "as") || q.is(i-2, "pg_catalog")
		if mayUseNow && q.is(i, "now") {
			continue
		}
		if ours && (q.is(i, clockWords...) || q.is(i, changingCalls...) && q.is(i+1, "(")) {
			problems = append(problems, problemAt(t, fmt.Sprintf("a stored view cannot use %s, which changes while its inputs do not", t.text),
				"Move that part to a view that has no `per`. With `recompute_at`, a stored view can use now().")...)
		}
	}
	return problems
}

// checkTimes reports the strings that PostgreSQL would read as a time once, when the view is made.
func (q *Query) checkTimes() (problems []syntax.Problem) {
	for i, t := range q.tokens {
		if q.is(i, "'now'", "'today'", "'tomorrow'", "'yesterday'") && (q.is(i-1, timeTypes...) || q.is(i+1, "::", "as") && q.is(i+2, timeTypes...)) {
			problems = append(problems, problemAt(t, t.text+" would stay the time at which the view was made", "Work it out from now().")...)
		}
	}
	return problems
}

// Names reports whether the query has a name.
func (q *Query) Names(name string) bool {
	return slices.ContainsFunc(q.tokens, func(t token) bool { return t.name() == name })
}

// Undeclared reports the tables after FROM and JOIN that are neither declared nor named by a WITH.
func (q *Query) Undeclared(declared []string) (problems []syntax.Problem) {
	known := map[string]bool{}
	for i, t := range q.tokens {
		known[t.name()] = known[t.name()] || q.is(i-1, "with", "recursive", ",") && q.is(i+1, "as", "(")
	}
	// inCall has an entry for each open parenthesis: whether FROM is an argument's keyword there.
	inCall := []bool{false}
	for i, t := range q.tokens {
		switch {
		case t.text == "(":
			inCall = append(inCall, q.is(i-1, "extract", "substring", "trim", "overlay"))
		case t.text == ")":
			inCall = inCall[:len(inCall)-1]
		case !q.is(i-1, "from", "join") || q.is(i-2, "distinct", ".", "as") || inCall[len(inCall)-1] || q.is(i, "lateral", "only", "rows") || q.is(i, clockWords...):
		default:
			if name := q.tableAt(i); name != "" && !known[name] && !slices.Contains(declared, name) {
				problems = append(problems, problemAt(t, "the table "+name+" is not declared", adviceFor(name, declared))...)
			}
		}
	}
	return problems
}

// tableAt returns the name, with any schema, that begins at token i. It is empty for a function's.
func (q *Query) tableAt(i int) string {
	name := q.tokens[i].name()
	for ; q.is(i+1, ".") && i+2 < len(q.tokens); i += 2 {
		name += "." + q.tokens[i+2].name()
	}
	if q.is(i+1, "(") {
		return ""
	}
	return name
}

func adviceFor(table string, declared []string) string {
	switch {
	case strings.HasPrefix(table, "cindex."):
		return "List it in `inputs`, and name it without a schema."
	case strings.Contains(table, "."):
		return diagnostic.DidYouMean(table, declared, "List it in `tables`, which a view with no `per` can have.")
	}
	return diagnostic.DidYouMean(table, declared, "List it in `inputs`. A table of your own goes in `tables`, and needs its schema.")
}
