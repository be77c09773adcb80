package grammar

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/sqltext"
)

// SourceSQL is the source of a view. It has no records.
const SourceSQL Source = "sql"

// missingTable is what a query calls the ranges of offsets that its inputs lack.
const missingTable = "_missing"

// maxInputs is the number of inputs of a view, and of its tables.
const maxInputs = 16

// View is what a file with source = "sql" has in place of expressions. Its shape is valid; the compiler checks its inputs.
type View struct {
	// Query has each parameter inside a plain string, and Unbound has NULL for those. Canonical leaves out space and comments.
	Query, Unbound, Canonical string
	Inputs                    []ViewInput
	// Requires names what must be current for the view to be, though it reads none of that.
	Requires []string
	// Tables are the user's own, each with its schema.
	Tables []string
	// Per is nil for a view that is computed on request.
	Per, Key  []string
	VisibleTo string
	// Columns are those that the query returns, in the order of the file.
	Columns []ViewColumn
	Running *Running
	// FollowsRetention is set when the view may lose what retention takes from an input.
	FollowsRetention bool
	// Silent is set when a stored view gives no events.
	Silent bool
	// RecomputeAt names the column with the time at which a row's group must be computed again.
	RecomputeAt string
	// ExpectsEmpty is set when any row is a fault.
	ExpectsEmpty bool
	// ReadsMissing is set when the query names the table _missing.
	ReadsMissing bool

	query sqltext.Query
}

// ViewInput is an index, a rollup or another view. Per has its column for each of the view's.
type ViewInput struct {
	Name string
	Per  []string
}

// ViewColumn is one entry of [columns].
type ViewColumn struct{ Name, Type string }

// Running is the table [running]: totals of a stored view's rows so far.
type Running struct {
	GroupBy, OrderBy []string
	Values           []RollupValue
}

// viewKeys are read in this order, because the later ones are checked against `per`.
var viewKeys = slices.Concat(keys[:3], []key{
	{"source", true, 1, `source = "sql"`, typed((*reader).viewSource)},
	{"per", false, 1, "", nested("per", readPer)},
	{"inputs", true, 1, `inputs = ["payments"]`, nested("inputs", readInputs)},
	{"requires", false, 1, "", nested("requires", func(e entry) { e.filter.View.Requires = e.columnList(`requires = ["checks"]`) })},
	{"tables", false, 1, "", nested("tables", readTables)},
	{"columns", true, 1, "[columns]", nested("columns", readViewColumns)},
	{"key", false, 1, "", nested("key", readKey)},
	{"visible_to", false, 1, "", nested("visible_to", func(e entry) { e.filter.View.VisibleTo = e.text(`visible_to = "owner"`) })},
	{"running", false, 1, "", nested("running", readRunning)},
	{"recompute_at", false, 1, "", nested("recompute_at", func(e entry) { e.filter.View.RecomputeAt = e.text(`recompute_at = "expires_at"`) })},
	{"expect", false, 1, `expect = "empty"`, typed((*reader).expect)},
	{"sql", true, 1, "sql = 'SELECT payer, sum(amount) AS total FROM payments GROUP BY payer'", typed((*reader).query)},
	{"retention", false, 1, `retention = "follow"`, typed((*reader).followsRetention)},
	{"events", false, 1, "events = false", typed((*reader).events)},
	{"indexes", false, 1, "", nested("indexes", readIndexes)},
	{"relations", false, 1, "", nested("relations", readRelations)},
})

func (r *reader) viewSource(string) {
	if r.filter.Source = SourceSQL; r.filter.Version == 1 {
		r.badValue("source", `the source "sql" is not in version 1`, version2Advice)
	}
}

func (r *reader) followsRetention(word string) {
	r.filter.View.FollowsRetention = choice(r, "retention", word, []string{"follow"}) != ""
}

func (r *reader) expect(word string) {
	r.filter.View.ExpectsEmpty = choice(r, "expect", word, []string{"empty"}) != ""
}

func (r *reader) events(wanted bool) { r.filter.View.Silent = !wanted }

func readPer(e entry) {
	e.filter.View.Per = append([]string{}, e.columnList(`per = ["owner"]`)...)
	for _, name := range e.filter.View.Per {
		e.viewColumnName(name, e.file.nearest(e.path).Value)
	}
}

func readKey(e entry) {
	if !e.isEmpty() {
		e.filter.View.Key = e.columnList(`key = ["payer"]`)
	}
}

// readInputs takes a list for inputs whose columns have the names in `per`.
func readInputs(e entry) {
	const example = `inputs = { orders = ["trader", "id"], fills = ["taker", "order_id"] }`
	v := e.filter.View
	if _, isTable := e.value.(map[string]any); !isTable {
		for _, name := range e.columnList(`inputs = ["payments", "names"]`) {
			e.isName(name, e.file.nearest(e.path).Value)
			v.Inputs = append(v.Inputs, ViewInput{name, v.Per})
		}
		return
	}
	if v.Per == nil {
		e.refuse("names columns, and the view has no `per`", "Add `per` to store the view, or list only the inputs' names.")
	}
	for _, input := range e.members(maxInputs, example) {
		columns, _ := as[[]any](input, example)
		if len(v.Per) > 0 && len(columns) != len(v.Per) {
			input.refuse(fmt.Sprintf("has %d columns, and `per` has %d", len(columns), len(v.Per)), "Name the input's column for each one of `per`, in the same order.")
		}
		read := ViewInput{Name: input.ownName()}
		for _, column := range columns {
			read.Per = append(read.Per, entry{e.reader, input.path, column}.text(example))
		}
		v.Inputs = append(v.Inputs, read)
	}
}

var tablePattern = regexp.MustCompile(`^[^.\x00]{1,63}\.[^.\x00]{1,63}$`)

func readTables(e entry) {
	const example = `tables = ["crm.customers"]`
	if e.isEmpty() {
		return
	}
	e.filter.View.Tables = e.columnList(example)
	for _, name := range e.filter.View.Tables {
		if !tablePattern.MatchString(name) {
			e.refuse(fmt.Sprintf("has %q, which is not a schema and a table", name), "Write it like this: "+example)
		} else if strings.HasPrefix(name, "cindex.") || strings.HasPrefix(name, "cindex_internal.") {
			e.refuse(fmt.Sprintf("has %s, which is one of cindex's", name), "List it in `inputs`, without a schema.")
		}
	}
}

// viewTypes are those that every face can serve.
var viewTypes = []string{"text", "numeric", "bigint", "integer", "boolean", "timestamptz", "jsonb", "text[]"}

func readViewColumns(e entry) {
	const example = `total = "numeric"`
	for _, member := range e.members(maxColumns, example) {
		column := ViewColumn{member.key(), member.text(example)}
		e.viewColumnName(column.Name, e.file.nearest(member.path).Key)
		if column.Type != "" && !slices.Contains(viewTypes, column.Type) {
			member.refuse(fmt.Sprintf("has the unknown type %q", column.Type), chooseFrom(column.Type, viewTypes))
		}
		e.filter.View.Columns = append(e.filter.View.Columns, column)
	}
}

// viewColumnPattern also lets a view pass on the reserved columns of an index.
var viewColumnPattern = regexp.MustCompile(`^([A-Za-z]\w{0,62}|_(offset|node_id|item|effective_at|transaction_id|contract_id|template_fqn|live|divulged_only|readers|observers|(created|archived)_[a-z_]{1,20}))$`)

func (r *reader) viewColumnName(name string, at int) {
	if name != "" && !viewColumnPattern.MatchString(name) {
		r.report(at, fmt.Sprintf("%q is not a valid name for a column of a view", name), "Start with a letter, go on with letters, digits and `_`, and use at most 63 bytes.")
	}
}

func readRunning(e entry) {
	const example = `values = { balance = "sum(change)" }`
	if !e.isTable("[running]", "group_by", "order_by", "values") {
		return
	}
	running := &Running{OrderBy: e.child("order_by").columnList(`order_by = ["_offset", "_node_id"]`)}
	if groups := e.child("group_by"); groups.value != nil && !groups.isEmpty() {
		running.GroupBy = groups.columnList(`group_by = ["owner"]`)
	}
	for _, member := range e.child("values").members(maxRollupValues, example) {
		value := readRollupValue(member)
		if value.Function != "sum" && value.Function != "count" && slices.Contains(aggregates, value.Function) {
			member.refuse("is neither a sum nor a count", "Write it like this: "+example)
		}
		e.viewColumnName(value.Name, e.file.nearest(member.path).Key)
		running.Values = append(running.Values, value)
	}
	e.filter.View.Running = running
}

func (r *reader) query(text string) {
	v := r.filter.View
	query, problems := sqltext.Read(text)
	if problems == nil && len(r.found) == 0 {
		declared := append(slices.Clone(v.Tables), missingTable)
		for _, input := range v.Inputs {
			declared = append(declared, input.Name)
		}
		problems = query.Undeclared(declared)
	}
	if v.Per != nil {
		problems = append(problems, query.Changing(v.RecomputeAt != "")...)
	}
	v.ReadsMissing = query.Names(missingTable)
	r.problems(Expression{Text: text, file: r.file, offset: r.file.place("sql").Value}, problems, SeverityError)
	v.Query, v.Unbound, v.Canonical, v.query = query.Text, query.Unbound, query.Canonical, query
	r.filter.Parameters = slices.Compact(slices.Sorted(slices.Values(slices.Concat(query.Lists, query.Texts))))
}

// checkKind refuses the keys that belong to the other kind of view.
func (r *reader) checkKind(values map[string]any) {
	if r.filter.View.Per == nil {
		for _, name := range []string{"running", "indexes", "events", "recompute_at"} {
			if values[name] != nil {
				r.report(r.file.place(name).Key, fmt.Sprintf("`%s` is only for a stored view", name), "Add `per`, or remove this.")
			}
		}
		if values["key"] == nil {
			r.report(0, "the key `key` is missing", `Name the columns that tell the rows apart, such as key = ["payer"], or write key = [] for a single row.`)
		}
	} else if r.filter.View.Tables != nil {
		r.report(r.file.place("tables").Key, "a stored view cannot read `tables`, since cindex does not see them change", "Join them in another view, which has no `per`.")
	}
}
