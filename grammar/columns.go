package grammar

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/meaning"
)

func (r *reader) columns(table map[string]any) {
	switch {
	case len(table) == 0:
		r.badValue("select", "[select] has no columns", "Add one, such as: id = '.contract_id'")
		return
	case len(table) > maxColumns:
		r.badValue("select", fmt.Sprintf("[select] has %d columns, and the limit is %d", len(table), maxColumns),
			"Gather some into an object, or split the filter.")
		return
	}
	inFileOrder := func(a, b string) int { return r.file.place("select", a).Key - r.file.place("select", b).Key }
	for _, name := range slices.SortedFunc(maps.Keys(table), inFileOrder) {
		r.columnName(name, r.file.place("select", name).Key)
		reported := len(r.found)
		r.column(name, table[name])
		r.checkPlace(name, reported)
	}
}

// checkPlace reports a key of the filter that stands below [select], in place of what was reported of it as a column. A valid column only gets a warning.
func (r *reader) checkPlace(name string, reported int) {
	if !slices.Contains(optionalKeys, name) || r.file.place(name).Key != absent {
		return
	}
	misplaced := r.file.errorAt(r.file.place("select", name).Key, fmt.Sprintf("`%s` stands below [select], so it is taken for a column", name)).Suggest("Move it above [select].")
	if len(r.found) > reported {
		r.found = append(r.found[:reported], misplaced)
	} else if name == "where" || name == "each" || name == "start_offset" {
		r.found = append(r.found, misplaced.AsWarning())
	}
}

var optionalKeys = []string{"renamed_from", "each", "where", "on_error", "start_offset", "from", "indexes", "retention", "readers", "allow"}

func (r *reader) columnName(name string, at int) {
	switch {
	case strings.TrimSpace(name) == "":
		r.report(at, "a column name cannot be blank", "Name the column.")
	case strings.HasPrefix(name, "_"):
		r.report(at, fmt.Sprintf("the column name `%s` is reserved", name), "Only cindex's own columns start with `_`.")
	case strings.ContainsRune(name, 0):
		r.report(at, fmt.Sprintf("the column name `%s` holds NUL", name), "Remove it: PostgreSQL cannot store NUL.")
	}
}

func (r *reader) column(name string, value any) {
	at := r.file.place("select", name).Value
	switch value := value.(type) {
	case string:
		r.filter.Columns = append(r.filter.Columns, Column{Name: name, Expression: r.expression(meaning.Column, value, "select", name)})
	case map[string]any:
		if value["expr"] == nil && value["queryable"] == nil && value["type"] == nil {
			r.report(at, fmt.Sprintf("the column `%s` is a table with no `expr`", name), "Put the expression in quotes, and a name with a dot too.")
		} else {
			readColumnTable(entry{r, []string{"select", name}, value})
		}
	default:
		r.report(at, fmt.Sprintf("the column `%s` is not a string", name), "Put the expression in single quotes.")
	}
}

// readColumnTable reads the form of cinder 0.10.
func readColumnTable(e entry) {
	const example = `amount = { expr = 'decimal(.payload.amount)', queryable = true, type = "numeric" }`
	e.isTable(example, "expr", "queryable", "type")
	column, expr, queryable, given := Column{Name: e.key()}, e.child("expr"), e.child("queryable"), e.child("type")
	if text, ok := as[string](expr, example); ok {
		column.Expression = e.expression(meaning.Column, text, expr.path...)
	}
	if queryable.value != nil {
		column.Queryable, _ = as[bool](queryable, example)
	}
	declared, ok := "text", true
	if given.value != nil {
		declared, ok = as[string](given, example)
	}
	switch fitting := column.Expression.queryTypes(); {
	case !ok:
	case given.value != nil && !column.Queryable:
		given.refuse("is only for a queryable column", "Add queryable = true, or remove it.")
	case !slices.Contains([]string{"text", "numeric", "time"}, declared):
		given.refuse(fmt.Sprintf("is the unknown type %q", declared), chooseFrom(declared, []string{"text", "numeric", "time"}))
	case column.Queryable && column.Expression.Tree != nil && !slices.Contains(fitting, declared):
		given.refuse(fmt.Sprintf("is %q, which does not match the expression", declared), fmt.Sprintf("Write type = %q.", fitting[0]))
	}
	e.filter.Columns = append(e.filter.Columns, column)
}

var queryTypes = map[string]string{"decimal": "numeric", "int": "numeric", "time": "time"}

// queryTypes lists the values of `type` that match the outermost operation. A pipe can also go by its last step.
func (e Expression) queryTypes() []string {
	steps, fitting := Operands(e.Tree, OpPipe), "text"
	if call, ok := steps[len(steps)-1].(*Call); ok {
		fitting = cmp.Or(queryTypes[strings.TrimSuffix(call.Name, "_or_null")], fitting)
	}
	switch {
	case len(steps) > 1 && fitting != "text":
		return []string{fitting, "text"}
	case fitting == "text" && e.Tree != nil && e.Numeric():
		return []string{"numeric", "text"}
	}
	return []string{fitting}
}
