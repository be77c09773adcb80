package shape

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// View is a row of a SQL query. Its objects stand on whichever versions of its inputs a database has, so they are made for each
// generation, from a script that the base fills in with format(). A stored view's rows are told apart by a digest of their group and key.
type View struct {
	catalog.View
	Name string
	// All are the view's columns, which are Group, Own and Totals. Identity are those that tell rows apart.
	All, Group, Own, Totals, Identity Columns
	// Run and Order are those of running.group_by and running.order_by.
	Run, Order Columns
}

// Columns are some of a view's. Their names are plain, so they hold nothing that format() or tern would act on.
type Columns []catalog.Column

// ViewOf returns the shape of an entry that has a View.
func ViewOf(entry catalog.Entry) View {
	all := Columns(entry.Columns)
	v := View{View: *entry.View, Name: entry.Name, All: all, Identity: all.Named(entry.Shape.Order)}
	end := len(all)
	if v.Running != nil {
		end -= len(v.Running.Values)
		v.Run, v.Order = all.Named(v.Running.GroupBy), all.Named(v.Running.OrderBy)
	}
	v.Group, v.Own, v.Totals = all[:len(v.Per)], all[len(v.Per):end], all[end:]
	return v
}

//go:embed view_*.sql
var viewFiles embed.FS

var viewScripts = template.Must(template.New("").Funcs(template.FuncMap{"name": quoted}).ParseFS(viewFiles, "*.sql"))

// Script returns the statements that make a generation's objects.
func (v View) Script() string {
	var text strings.Builder
	if err := viewScripts.ExecuteTemplate(&text, map[bool]string{true: "view_stored.sql", false: "view_computed.sql"}[v.Stored()], v); err != nil {
		panic(err) // The templates and the shape of their data are fixed.
	}
	return strings.ReplaceAll(text.String(), "\r\n", "\n")
}

// Suffixes names the objects that the script makes, and the one that the base adds.
func (v View) Suffixes() map[string]string {
	suffixes := map[string]string{"rows": "_rows", "scoped": "_scoped"}
	if v.Stored() {
		suffixes["table"] = ""
		for _, name := range []string{"documents", "groups", "query", "size", "plain", "update", "note"} {
			suffixes[name] = "_" + name
		}
	}
	if v.Running != nil {
		suffixes["total"] = "_total"
	}
	return suffixes
}

func quoted(name string) string { return sql.PrintExpr(sql.Name{name}) }

// Named returns the columns that have some names, in the order of those.
func (c Columns) Named(names []string) (found Columns) {
	for _, name := range names {
		found = append(found, c[slices.IndexFunc(c, func(column catalog.Column) bool { return column.Name == name })])
	}
	return found
}

// Each lists a pattern once for each column. In it @ stands for the name, # for the place from 0, $? for the
// parameter of that place, and ? for the type, with ~ for its collation.
func (c Columns) Each(pattern string) string {
	items := make([]string, len(c))
	for i, column := range c {
		items[i] = strings.NewReplacer("@", quoted(column.Name), "#", fmt.Sprint(i), "$?", fmt.Sprint("$", i+1), "?", column.Type,
			"~", strings.TrimPrefix(StoredType(column.Type), column.Type)).Replace(pattern)
	}
	return strings.Join(items, ", ")
}

// Digest is equal for two rows that have equal values in the columns.
func (c Columns) Digest(alias string) string {
	texts := sql.Array{sql.String("")}
	for _, column := range c {
		value := Alias(alias)(column.Name)
		switch column.Type {
		case "numeric":
			value = sql.Fn("trim_scale", value)
		case "timestamptz":
			value = sql.Fn("extract", sql.Prefix{Op: "epoch FROM", Operand: value})
		}
		texts = append(texts, sql.Cast{Value: value, Type: "text"})
	}
	return fmt.Sprintf("substr(sha256(convert_to(%s::text, 'UTF8')), 1, 19)", sql.PrintExpr(texts))
}

// Document is the JSON of a row, spelt as the server spells a document.
func (c Columns) Document(alias string) string { return sql.PrintExpr(document(c, Alias(alias))) }

func document(columns []catalog.Column, row Row) sql.Expr {
	var query sql.Select
	for _, column := range columns {
		value := row(column.Held())
		switch column.Type {
		case "numeric":
			value = sql.Cast{Value: value, Type: "text"}
		case "timestamptz":
			value = Fixed("spell_time", value)
		}
		query.Columns = append(query.Columns, sql.Column{Value: value, As: column.Held()})
	}
	var text sql.Expr = sql.Subquery{Query: sql.Select{
		Columns: []sql.Column{{Value: sql.Cast{Value: sql.Fn("row_to_json", sql.Keyword("spelt.*")), Type: "text"}}},
		From:    []sql.Source{{Of: sql.Subquery{Query: query}, As: "spelt"}},
	}}
	for _, column := range columns {
		if column.SQLName != "" {
			text = Fixed("rename_member", text, sql.String(column.SQLName), sql.String(column.Name))
		}
	}
	return text
}

// Place is a row's value in the first column of the running order. Null comes before any other.
func (v View) Place(alias string) string {
	first := v.Order[0]
	lowest := map[string]string{"bigint": "-9223372036854775808", "integer": "-2147483648"}[first.Type]
	if lowest == "" {
		lowest = "-infinity"
	}
	return fmt.Sprintf("coalesce(%s%s, '%s')", alias, quoted(first.Name), lowest)
}

// Sums lists the running totals of the rows r over the window w, as _total_0 and so on. If they go on, the window's first row has where they stood.
func (v View) Sums(goOn bool) string {
	sums := make([]string, len(v.Totals))
	for i, value := range v.Running.Values {
		sum := fmt.Sprintf("coalesce(%s(r.%s) OVER w, 0)", value.Function, quoted(cmp.Or(value.Column, "_key")))
		if goOn {
			sum += fmt.Sprintf(" + coalesce(first_value(r.%s) OVER w, 0)", quoted(value.Name))
		}
		sums[i] = fmt.Sprintf("(%s)::%s AS _total_%d", sum, v.Totals[i].Type, i)
	}
	return strings.Join(sums, ", ")
}

// Given are the columns that do not depend on other groups.
func (v View) Given() Columns { return slices.Concat(v.Group, v.Own) }

// Viewer is the party that may read a row, or NULL.
func (v View) Viewer(alias string) string {
	if v.VisibleTo == "" {
		return "NULL::text"
	}
	return alias + "." + quoted(v.VisibleTo)
}

// Sequence orders the events of one change.
func (v View) Sequence(alias string) string {
	if v.Running != nil {
		return v.Order.Each(alias + ".@ NULLS FIRST")
	}
	return v.Identity.Each(alias + ".@")
}
