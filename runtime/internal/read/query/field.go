package query

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// builder gathers the parameters of a statement on one index. The caller's
// text only ever becomes a parameter, never a part of the SQL.
type builder struct {
	index      *catalog.Index
	args       []any
	conditions int
	// tested names the columns that the filter reads.
	tested []string
	// scope and asOf are the request's. involved has every index that it reads, and relies those on which a match depends.
	scope    Scope
	asOf     *int64
	involved []*catalog.Index
	relies   []reliance
	// item is set inside $any, where each row is one item of a list.
	item *catalog.Column
	approach
}

func (b *builder) bind(value literal) string {
	b.args = append(b.args, value.text)
	return "$" + strconv.Itoa(len(b.args)) + "::" + string(value.kind)
}

// field is a column, or a path into a jsonb column.
type field struct {
	column catalog.Column
	path   []string
}

// resolve prefers a column of exactly that name, then the longest jsonb column that the name continues.
func (b *builder) resolve(name string) (field, error) {
	if b.item != nil {
		return b.resolveInItem(name)
	}
	if column, ok := b.index.Column(name); ok {
		return field{column: column}, nil
	}
	var parent catalog.Column
	for _, column := range b.index.Columns {
		if column.Type == catalog.JSON && len(column.Name) > len(parent.Name) && strings.HasPrefix(name, column.Name+".") {
			parent = column
		}
	}
	if parent.Name == "" {
		return field{}, b.unknownField(name)
	}
	return pathInto(parent, name[len(parent.Name)+1:])
}

func (b *builder) resolveInItem(name string) (field, error) {
	switch {
	case name == "":
		return field{column: *b.item}, nil
	case strings.HasPrefix(name, "$"):
		return field{}, unknownOperator(name)
	case b.item.Type != catalog.JSON:
		return field{}, refuse(UnknownField, "unknown field %s: the items of %s are text", shown(name), shown(b.item.Name))
	}
	return pathInto(*b.item, name)
}

func pathInto(column catalog.Column, steps string) (field, error) {
	path := splitPath(steps)
	if len(path) > maxNesting {
		return field{}, refuse(LimitExceeded, "the path %s has more than %d steps", shown(steps), maxNesting)
	}
	return field{column, path}, nil
}

func (b *builder) unknownField(name string) error {
	if strings.HasPrefix(name, "$") {
		return unknownOperator(name)
	} else if name == "" {
		return refuse(UnknownOperator, `a test needs a field, as in {"amount": {"$gt": 1}}`)
	}
	names := make([]string, len(b.index.Columns))
	for i, column := range b.index.Columns {
		if strings.HasPrefix(name, column.Name+".") {
			return refuse(UnknownField, "unknown field %s: %s is %s, and only a jsonb column has paths", shown(name), shown(column.Name), column.Type)
		}
		names[i] = shown(column.Name)
	}
	return refuse(UnknownField, "unknown field %s: index %s has %s", shown(name), b.index.Name, strings.Join(names, ", "))
}

// splitPath splits at dots. A backslash makes the next character part of the key.
func splitPath(path string) []string {
	var steps []string
	var step []byte
	for i := 0; i < len(path); i++ {
		switch {
		case path[i] == '.':
			steps, step = append(steps, string(step)), step[:0]
			continue
		case path[i] == '\\' && i+1 < len(path):
			i++
		}
		step = append(step, path[i])
	}
	return append(steps, string(step))
}

func columnSQL(column catalog.Column) string {
	return "d." + pgx.Identifier{column.SQLName}.Sanitize()
}

const contractID = "_contract_id"

// byContract reports whether sql is the contract's id in an index that has the rows of one record for each. Such rows have a key and a tie column.
func (b *builder) byContract(sql string) bool {
	return sql == `d."`+contractID+`"` && slices.Equal(b.index.Shape.Key, []string{contractID})
}

// isContract returns the test for the row of a contract, which the table's own key serves. As a subquery, the key is made only once.
func isContract(id string) string {
	return "d._key = (SELECT cindex_internal.contract_key(" + id + "))"
}

// amongContracts is isContract for an array of ids.
func amongContracts(ids string) string {
	return "d._key = ANY (ARRAY(SELECT cindex_internal.contract_key(id) FROM unnest(" + ids + ") AS id))"
}

// value returns the SQL for a field, in which JSON null is NULL.
func (b *builder) value(f field) string {
	if f.path == nil {
		return columnSQL(f.column)
	}
	return fmt.Sprintf("nullif(%s #> %s, 'null')", columnSQL(f.column), b.bind(arrayLiteral(f.path, catalog.Text)))
}

// These patterns admit only what PostgreSQL is sure to cast, so that no stored value can make a query raise.
const (
	plainDecimalPattern = `^-?(0|[1-9][0-9]*)([.][0-9]+)?$`

	monthDayPattern = `(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31`
	leapYearPattern = `[0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00`
	timePattern     = `^([0-9]{4}-(` + monthDayPattern + `)|(` + leapYearPattern + `)-02-29)` +
		`T([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]{1,6})?(Z|[+-](0[0-9]|1[0-5]):[0-5][0-9])$`
)

// jsonText returns the SQL for a jsonb value's text: a string without its quotes.
func jsonText(value string) string { return "((" + value + ` #>> '{}') COLLATE "C")` }

// jsonAs returns the SQL that reads a jsonb value as a type, giving NULL where it is not one.
func jsonAs(kind catalog.Type, value string) string {
	text := jsonText(value)
	switch kind {
	case catalog.Numeric:
		// numeric holds 16,383 digits after the point.
		return fmt.Sprintf("(CASE WHEN %[1]s ~ '%[2]s' AND octet_length(%[1]s) <= 16383 THEN %[1]s::numeric END)", text, plainDecimalPattern)
	case catalog.Time:
		return fmt.Sprintf("(CASE WHEN %[1]s ~ '%[2]s' THEN regexp_replace(%[1]s, '^0000', '0001') || "+
			"CASE WHEN %[1]s LIKE '0000%%' THEN ' BC' ELSE '' END END)::timestamptz", text, timePattern)
	case catalog.Text:
		return fmt.Sprintf("(CASE WHEN jsonb_typeof(%s) = 'string' THEN %s END)", value, text)
	}
	return value
}
