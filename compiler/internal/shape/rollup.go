package shape

import (
	"fmt"
	"slices"
	"strconv"

	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// Rollup is a row for each group of an index's rows, kept by triggers on the index's table.
//
// Its table holds parts. A group has up to four: for the rows that are stored and
// those that retention removed (_base), and among each for the rows that the party
// in visible_to may and may not read (_visible). Rows that lack an input have further
// parts (_unknown). Its views add them up.
type Rollup struct {
	catalog.Rollup
	Of *Shape
	// Groups are the columns of group_by, and then the bucket's.
	Groups []catalog.Column
	// Inputs has the column that each value reads. That of count() is zero.
	Inputs []catalog.Column
	// Viewer is the column of visible_to, or zero.
	Viewer catalog.Column
	// unpacked is set while it reads rows as a view shows them, and not as the table holds them.
	unpacked bool
}

// part is the alias of a row of a rollup's table.
const part = "p"

var (
	ofPart = Alias(part)
	// hidden stands for _visible where there is no visible_to, and in the key of a whole group.
	hidden = sql.Cast{Value: sql.Keyword("false"), Type: "boolean"}
)

func (u Rollup) object(suffix string) sql.Name { return sql.Name{catalog.Schema, u.ID + suffix} }

// row gives the columns of a row of the index's table.
func (u Rollup) row(column string) sql.Expr {
	if u.unpacked {
		return Stored(column)
	}
	return u.Of.Unpack(Stored)(column)
}

// Named returns the names of what Statements makes.
func (u Rollup) Named() catalog.Objects {
	objects := catalog.Objects{
		Table: u.ID, Views: catalog.Views{Rows: u.ID + "_rows", Scoped: u.ID + "_scoped"}, Visible: u.ID + "_visible",
		AsOf: u.ID + "_as_of", VisibleAsOf: u.ID + "_visible_as_of", ScopedAsOf: u.ID + "_scoped_as_of",
		Gather: u.ID + "_gather", Documents: u.ID + "_documents", Note: u.ID + "_note", Others: []string{u.ID + "_add", u.ID + "_subtract", u.ID + "_touch"},
	}
	for _, index := range u.extremeIndexes() {
		objects.Others = append(objects.Others, index.Name)
	}
	return objects
}

// Statements make the rollup's table, and what keeps and shows it.
func (u Rollup) Statements() []sql.Statement {
	statements := append(u.checkZone(), u.table())
	for _, index := range u.extremeIndexes() {
		statements = append(statements, index)
	}
	statements = append(statements, u.addFunction(), u.subtractFunction(), u.gatherFunction())
	var seen sql.Expr = sql.Keyword("false")
	if u.VisibleTo != "" {
		seen = Fixed("sees_total", Bare(u.Viewer.Held()), ScopeList("cindex.parties"))
	}
	statements = append(append(statements, u.triggers()...),
		u.view("_rows", nil, "The view cindex."+u.Name+" shows one generation of this."),
		u.view("_visible", ofPart("_visible"), "The same, of the rows that the party in visible_to may read."),
		sql.View{Name: u.object("_scoped"), Query: Every(u.object("_visible"), seen)})
	return slices.Concat(statements, u.pastFunctions(seen), u.eventStatements())
}

// visible tests whether the party in visible_to may read a row of the index's table.
func (u Rollup) visible() sql.Expr {
	if u.VisibleTo == "" {
		return hidden
	}
	audience, null := Alias("a"), sql.Keyword("NULL")
	return sql.Fn("coalesce", sql.Subquery{Query: sql.Select{
		Columns: []sql.Column{{Value: Fixed("sees_row", audience("readers"), null, sql.Array{sql.Postfix{Operand: u.row(u.Viewer.Held()), Op: `COLLATE "default"`}}, null)}},
		From:    []sql.Source{{Of: sql.Name{catalog.Schema, "audiences"}, As: "a"}},
		Where:   sql.Op("=", audience("id"), Stored(catalog.AudienceColumn)),
	}}, sql.Keyword("false"))
}

// unknown is the column of a part that says which values its rows leave unknown. A group with such a part has null there, not a part of its total.
// Its last flag says that their group is unknown. They are then in no group, not in that of null.
const unknown = "_unknown"

// unknownValues gives that column for a row of the index's table.
func (u Rollup) unknownValues() sql.Expr {
	flags := make(sql.Array, len(u.Values))
	for i, input := range u.Inputs {
		flags[i] = sql.Op("=", sql.String(input.Held()), sql.Fn("ANY", Stored(lacks)))
	}
	if len(u.Groups) > 0 {
		var names sql.Array
		for _, group := range u.Groups {
			names = append(names, sql.String(group.Held()))
		}
		flags = append(flags, sql.Op("&&", names, Stored(lacks)))
	}
	return sql.If(sql.NotNull(Stored(lacks)), sql.Fn("array_to_string", flags, sql.String("")), nil)
}

// flagged tests one flag of a part's unknown column. It is null where the part has none.
func flagged(i int) sql.Expr {
	return sql.Op("=", sql.Fn("substr", ofPart(unknown), sql.Keyword(strconv.Itoa(i+1)), one), sql.String("t"))
}

// A total is a column of a part. Its merge is "+", "least" or "greatest".
type total struct {
	sql.Definition
	merge string
	// of is its value for the rows of a GROUP BY, and input the column that it reads.
	of    sql.Expr
	input string
	// byPlace is set for first and last. Such a total is the pair of a row's place in ledger order and its value.
	byPlace bool
}

func countName(i int) string { return "_count_" + strconv.Itoa(i+1) }
func valueName(i int) string { return "_value_" + strconv.Itoa(i+1) }

func (u Rollup) totals() []total {
	totals := []total{{Definition: sql.Definition{Name: "_rows", Type: "bigint NOT NULL"}, merge: "+", of: sql.Fn("count", sql.Keyword("*"))}}
	for i, value := range u.Values {
		if value.Column == "" {
			continue
		}
		input, comment := u.Inputs[i].Held(), fmt.Sprintf("For %s = %s(%s).", value.Name, value.Function, value.Column)
		if merge := map[string]string{"min": "least", "max": "greatest"}[value.Function]; merge != "" {
			totals = append(totals, total{
				sql.Definition{Name: valueName(i), Type: u.Inputs[i].Type, Comment: comment}, merge, sql.Fn(value.Function, u.row(input)), input, false,
			})
			continue
		} else if end, ok := ends[value.Function]; ok {
			placed := sql.Call{Func: end.aggregate, Args: []sql.Expr{u.placed(u.Inputs[i])}, Filter: sql.NotNull(u.row(input))}
			totals = append(totals, total{sql.Definition{Name: valueName(i), Type: `text[] COLLATE "C"`, Comment: comment}, end.merge, placed, input, true})
			continue
		}
		totals = append(totals, total{
			sql.Definition{Name: countName(i), Type: "bigint NOT NULL", Comment: comment}, "+", sql.Fn("count", u.row(input)), input, false,
		})
		if value.Function != "count" {
			totals = append(totals, total{
				sql.Definition{Name: valueName(i), Type: "numeric NOT NULL"}, "+", sql.Fn("coalesce", sql.Fn("sum", u.row(input)), sql.Keyword("0")), input, false,
			})
		}
	}
	return totals
}

func (u Rollup) table() sql.Table {
	columns := []sql.Definition{
		{Name: "_generation", Type: "integer NOT NULL"},
		{Name: "_key", Type: "bytea NOT NULL", Comment: "A hash of the group, _visible and _unknown."},
		{Name: "_base", Type: "boolean NOT NULL", Comment: "True for the rows that retention has removed."},
		{Name: "_visible", Type: "boolean NOT NULL", Comment: "True for the rows that the party in visible_to may read."},
	}
	for _, group := range u.Groups {
		columns = append(columns, sql.Definition{Name: group.Held(), Type: StoredType(group.Type)})
	}
	for _, t := range u.totals() {
		columns = append(columns, t.Definition)
	}
	columns = append(columns, sql.Definition{Name: unknown, Type: "text", Comment: "For rows that lack inputs: t or f for each value and then for the group, where t is unknown."})
	return sql.Table{
		Comment: fmt.Sprintf("The totals of rollup %s, in parts that its views add up.", u.Name),
		Name:    u.object(""), Columns: columns, Unique: []string{"_key", "_generation", "_base"},
	}
}

func (u Rollup) view(suffix string, where sql.Expr, comment string) sql.View {
	return sql.View{Comment: comment, Name: u.object(suffix), Query: u.added(u.object(""), where)}
}

// added returns the groups that some parts add up to.
func (u Rollup) added(parts, where sql.Expr) sql.Select {
	if len(u.Groups) > 0 {
		where = sql.Op("AND", where, sql.Postfix{Operand: flagged(len(u.Values)), Op: "IS NOT TRUE"})
	}
	query := sql.Select{From: []sql.Source{{Of: parts, As: part}}, Where: where}
	for _, group := range u.Groups {
		query.Columns, query.GroupBy = append(query.Columns, sql.Column{Value: ofPart(group.Held())}), append(query.GroupBy, ofPart(group.Held()))
	}
	for i := range u.Values {
		shown := u.shown(i)
		if u.Values[i].Column != "" {
			shown = sql.If(sql.Postfix{Operand: sql.Fn("bool_or", flagged(i)), Op: "IS NOT TRUE"}, shown, nil)
		}
		query.Columns = append(query.Columns, sql.Column{Value: shown, As: u.Columns[len(u.Groups)+i].Held()})
	}
	query.Columns, query.GroupBy = append(query.Columns, sql.Column{Value: ofPart("_generation")}), append(query.GroupBy, ofPart("_generation"))
	return query
}

// shown returns a value of the rollup from the parts of a group. As in SQL, one of no values is null, except a count.
func (u Rollup) shown(i int) sql.Expr {
	count, sum := sql.Fn("sum", ofPart(countName(i))), sql.Fn("sum", ofPart(valueName(i)))
	switch value := u.Values[i]; value.Function {
	case "count":
		if value.Column == "" {
			count = sql.Fn("sum", ofPart("_rows"))
		}
		return sql.Cast{Value: count, Type: "bigint"}
	case "sum":
		return sql.If(sql.Op(">", count, sql.Keyword("0")), sum, nil)
	case "avg":
		return sql.Op("/", sum, sql.Fn("nullif", count, sql.Keyword("0")))
	case "first", "last":
		return valueAtPlace(sql.Fn(ends[value.Function].aggregate, ofPart(valueName(i))), u.Inputs[i].Type)
	default:
		return sql.Fn(value.Function, ofPart(valueName(i)))
	}
}

const epoch = sql.Keyword("timestamptz '1970-01-01 00:00:00+00'")

func (u Rollup) groups(of Row) []sql.Expr {
	groups := make([]sql.Expr, len(u.Groups))
	for i, group := range u.Groups {
		groups[i] = of(group.Held())
	}
	if last := len(groups) - 1; u.Bucket != nil {
		groups[last] = u.bucket(groups[last])
	}
	return groups
}

// key hashes a row's group, so that one with nulls or long text can be looked up.
// Equal values must give equal text here, whatever the session's settings.
func (u Rollup) key(of Row, kind sql.Expr) sql.Expr {
	texts := []sql.Expr{sql.Cast{Value: kind, Type: "text"}}
	for i, group := range u.groups(of) {
		switch u.Groups[i].Type {
		case "numeric":
			group = sql.Fn("trim_scale", group)
		case "timestamptz":
			group = sql.Fn("extract", sql.Prefix{Op: "epoch FROM", Operand: sql.Op("-", group, epoch)})
		}
		texts = append(texts, sql.Cast{Value: group, Type: "text"})
	}
	return Fixed("group_key", texts...)
}

// parts returns the query for the parts of some rows, negated if they are leaving.
func (u Rollup) parts(rows, base, also sql.Expr, negated bool) sql.Select {
	from, visible := []sql.Source{{Of: rows, As: TableAlias}}, u.visible()
	if u.VisibleTo != "" {
		test := sql.Select{Columns: []sql.Column{{Value: visible, As: "visible"}}}
		from, visible = append(from, sql.Source{Join: "CROSS JOIN LATERAL", Of: sql.Subquery{Query: test}, As: "viewer"}), sql.Name{"viewer", "visible"}
	}
	lacking := sql.Select{Columns: []sql.Column{{Value: u.unknownValues(), As: unknown}}}
	from = append(from, sql.Source{Join: "CROSS JOIN LATERAL", Of: sql.Subquery{Query: lacking}, As: "lacking"})
	kind := sql.Fn("concat", sql.Cast{Value: visible, Type: "text"}, Alias("lacking")(unknown))
	query := sql.Select{
		Columns: []sql.Column{
			{Value: Stored("_generation"), As: "_generation"}, {Value: u.key(u.row, kind), As: "_key"},
			{Value: base, As: "_base"}, {Value: visible, As: "_visible"}, {Value: Alias("lacking")(unknown), As: unknown},
		},
		From:    from,
		Where:   sql.Op("AND", u.Of.Counted.Of(Stored), also),
		GroupBy: []sql.Expr{one, sql.Keyword("4"), sql.Keyword("5")},
	}
	for i, group := range u.groups(u.row) {
		query.Columns = append(query.Columns, sql.Column{Value: group, As: u.Groups[i].Held()})
		query.GroupBy = append(query.GroupBy, sql.Keyword(strconv.Itoa(len(query.Columns))))
		if u.Groups[i].Type == "jsonb" {
			// 1.0 and 1.00 are equal as jsonb, and have different keys.
			query.GroupBy = append(query.GroupBy, sql.Cast{Value: group, Type: "text"})
		}
	}
	for _, t := range u.totals() {
		if negated && t.merge == "+" {
			t.of = sql.Prefix{Op: "-", Operand: t.of}
		}
		query.Columns = append(query.Columns, sql.Column{Value: t.of, As: t.Name})
	}
	return query
}

// changed is the name under which a trigger reads the rows of its statement.
var changed = sql.Name{"changed"}

const triggerEnd = sql.Command("RETURN NULL")

// triggers take the old rows of each statement out of the totals, and put the new
// ones in. Either order gives the same result.
func (u Rollup) triggers() []sql.Statement {
	trigger := func(suffix, event, rows, function string) sql.Trigger {
		return sql.Trigger{Name: u.ID + suffix, Event: event, Table: u.Of.Table(), Rows: rows, As: changed[0], Function: u.object(function)}
	}
	return []sql.Statement{
		trigger("_insert", "INSERT", "NEW", "_add"),
		trigger("_update_new", "UPDATE", "NEW", "_add"),
		trigger("_update_old", "UPDATE", "OLD", "_subtract"),
		trigger("_delete", "DELETE", "OLD", "_subtract"),
	}
}

// merging stores parts, and makes those that exist take in the new ones. extreme gives the value of a min or max.
func (u Rollup) merging(parts sql.Select, extreme func(t total, held, given sql.Expr) sql.Expr) sql.Insert {
	insert := sql.Insert{Into: u.object(""), As: part, Query: parts}
	insert.Conflict = []sql.Expr{sql.Name{"_key"}, sql.Name{"_generation"}, sql.Name{"_base"}}
	for _, t := range u.totals() {
		held, given := ofPart(t.Name), sql.Name{"excluded", t.Name}
		value := sql.Op("+", held, given)
		if t.merge != "+" {
			value = extreme(t, held, given)
		}
		insert.Update = append(insert.Update, sql.Column{Value: value, As: t.Name})
	}
	return insert
}

func (u Rollup) adding(rows sql.Name, base, also sql.Expr) sql.Step {
	return sql.Step{Statement: u.merging(u.parts(rows, base, also, false), func(t total, held, given sql.Expr) sql.Expr { return sql.Fn(t.merge, held, given) })}
}

func (u Rollup) addFunction() sql.Function {
	return sql.Function{
		Comment: "Adds rows to " + u.Name + ".", Name: u.object("_add"), Returns: "trigger",
		Body: []sql.Step{u.adding(changed, sql.Keyword("false"), nil), {Statement: triggerEnd}},
	}
}

func (u Rollup) gatherFunction() sql.Function {
	after, through, base := sql.Name{"after_offset"}, sql.Name{"through_offset"}, sql.Name{"into_base"}
	return sql.Function{
		Comment: "Adds the rows that were stored before " + u.Name + " was declared, or, to its base, those that retention is about to remove.",
		Name:    u.object("_gather"), Returns: "void", Settings: []string{"plan_cache_mode = force_custom_plan"},
		Parameters: []sql.Definition{
			{Name: Generation[0], Type: "integer"}, {Name: after[0], Type: "bigint"}, {Name: through[0], Type: "bigint"}, {Name: base[0], Type: "boolean"},
		},
		Body: []sql.Step{u.adding(u.Of.Table(), base, sql.Op("AND", InGeneration(), sql.Op(">", Stored("_offset"), after), sql.Op("<=", Stored("_offset"), through)))},
	}
}

func (u Rollup) subtractFunction() sql.Function {
	emptied := sql.Name{"emptied_keys"}
	insert := u.merging(u.parts(changed, sql.Keyword("false"), nil, true), u.nextExtreme)
	insert.Returning = []sql.Column{{Value: ofPart("_key")}, {Value: ofPart("_rows")}}
	isEmpty := sql.Op("=", ofPart("_rows"), sql.Keyword("0"))
	return sql.Function{
		Comment: "Takes rows out of " + u.Name + ". A part goes with its last row.",
		Name:    u.object("_subtract"), Returns: "trigger",
		// A plan that was made while the tables were small must not scan them once they are large.
		Settings:  []string{"enable_seqscan = off", "jit = off"},
		Variables: []sql.Definition{{Name: emptied[0], Type: "bytea[]"}},
		Body: []sql.Step{
			{Into: emptied, Statement: sql.Select{
				With:    []sql.CTE{{Name: "merged", Query: insert}},
				Columns: []sql.Column{{Value: sql.Fn("array_agg", ofPart("_key"))}},
				From:    []sql.Source{{Of: sql.Name{"merged"}, As: part}}, Where: isEmpty,
			}},
			{Statement: sql.Delete{Table: u.object(""), As: part, Where: sql.Op("AND", sql.Op("=", ofPart("_key"), sql.Fn("ANY", emptied)), isEmpty)}},
			{Statement: triggerEnd},
		},
	}
}
