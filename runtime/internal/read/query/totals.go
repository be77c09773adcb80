package query

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// The limits on totals. docs/http-api.md states them.
const (
	maxGroupFields = 8
	maxValues      = 32
	// maxTotalsCost bounds the matching rows times the weight: 1 for each group field and value, and sortedWeight for a value that sorts.
	maxTotalsCost = 20_000_000
	sortedWeight  = 10
)

// Totals asks for a document for each group of rows, spelt as in a rollup. With no GroupBy and no Bucket there is one.
type Totals struct {
	GroupBy []string
	Bucket  *grammar.Bucket
	Values  []grammar.RollupValue
}

func (t *Totals) set(key string, value any) error {
	if key == "group_by" {
		var ok bool
		if t.GroupBy, ok = stringsOf(value); !ok {
			return refuse(InvalidRequest, "group_by must be an array of names")
		}
		return nil
	}
	object, ok := value.(Object)
	texts := map[string]string{}
	for i := 0; ok && i < len(object); i++ {
		texts[object[i].Key], ok = object[i].Value.(string)
		ok = ok || object[i].Value == nil
	}
	if key == "values" {
		if !ok {
			return wrongShape(key, `like {"total": "sum(amount)"}`, value)
		}
		for _, member := range object {
			t.Values = append(t.Values, grammar.ParseValue(member.Key, texts[member.Key]))
		}
		return nil
	}
	if !ok || slices.ContainsFunc(object, func(m Member) bool { return m.Key != "column" && m.Key != "every" && m.Key != "timezone" }) {
		return refuse(InvalidRequest, `bucket must be like {"column": "_effective_at", "every": "1d"}, and may have a "timezone"`)
	}
	return t.SetBucket(texts["column"], texts["every"], texts["timezone"])
}

// SetBucket takes the keys of a rollup's bucket.
func (t *Totals) SetBucket(column, every, zone string) error {
	bucket, err := grammar.ParseBucket(column, every, zone)
	if t.Bucket = &bucket; err != nil {
		return refuse(InvalidRequest, "bucket: %v", err)
	}
	return nil
}

// grouping gathers the columns of the groups.
type grouping struct {
	index  catalog.Index
	cells  []string
	weight int
}

func (g *grouping) add(name, sql string, kind catalog.Type, weight int) error {
	if _, taken := g.index.Column(name); taken || name == "" {
		return refuse(InvalidRequest, "group_by, bucket and values need names that differ, and %s is taken or empty", shown(name))
	}
	column := catalog.Column{Name: name, SQLName: "g" + strconv.Itoa(len(g.cells)), Type: kind}
	g.index.Columns, g.cells, g.weight = append(g.index.Columns, column), append(g.cells, sql+" AS "+column.SQLName), g.weight+weight
	return nil
}

// total turns a FROM with its WHERE into that of the groups, and makes their columns the builder's. Affordable raises if they cost too much.
func (b *builder) total(rows string, request Request) (groups, affordable string, err error) {
	t, g := request.Totals, &grouping{index: catalog.Index{Name: b.index.Name}}
	switch {
	case len(request.Include) > 0:
		return "", "", refuse(InvalidRequest, "totals have no relations: leave out include")
	case len(t.GroupBy) > maxGroupFields || len(t.Values) > maxValues:
		return "", "", refuse(LimitExceeded, "totals take at most %d fields in group_by, and %d values", maxGroupFields, maxValues)
	case len(t.GroupBy)+len(t.Values) == 0 && t.Bucket == nil:
		return "", "", refuse(InvalidRequest, "totals need a group_by, a bucket or values")
	}
	if err := b.addGroups(g, t); err != nil {
		return "", "", err
	}
	var positions []string
	for i, column := range g.index.Columns {
		g.index.Key, positions = append(g.index.Key, column.Name), append(positions, strconv.Itoa(i+1))
	}
	for _, value := range t.Values {
		if err := b.addValue(g, value); err != nil {
			return "", "", err
		}
	}
	affordable = b.affordable(rows, maxTotalsCost/g.weight)
	b.index = &g.index
	return fmt.Sprintf("FROM (SELECT %s, 0 AS _generation %s GROUP BY %s) AS d WHERE true", strings.Join(g.cells, ", "), rows, cmp.Or(strings.Join(positions, ", "), "()")), affordable, nil
}

// affordable counts the rows only if the index can have too many.
func (b *builder) affordable(rows string, most int) string {
	counted := fmt.Sprintf("(SELECT count(*) FROM (SELECT %s LIMIT %d) AS sample)", rows, most+1)
	if b.index.HoldsRecords() && b.asOf == nil {
		counted = fmt.Sprintf("(SELECT CASE WHEN g.documents > %d THEN %s END FROM cindex_internal.generations AS g WHERE g.id = %d)", most, counted, b.index.Generation)
	}
	return fmt.Sprintf("(SELECT cindex_internal.affordable(%s, %d))", counted, most)
}

// input resolves a field that totals read, and refuses it unless it has one of some types.
func (b *builder) input(use, name string, kinds ...catalog.Type) (sql string, kind catalog.Type, err error) {
	target, err := b.resolve(name)
	if err != nil {
		return "", "", err
	}
	if kind = target.column.Type; !slices.Contains(kinds, kind) {
		return "", "", refuse(InvalidRequest, "%s cannot take %s, which is %s: it takes %v. In the filter, decimal(), int() and time() give a column its type", use, shown(name), kind, kinds)
	}
	b.tested = append(b.tested, target.column.Name)
	return b.value(target), kind, nil
}

var (
	numberTypes  = []catalog.Type{catalog.Numeric, catalog.Bigint, catalog.Integer}
	orderedTypes = append(slices.Clip(numberTypes), catalog.Time)
	scalarTypes  = append(slices.Clip(orderedTypes), catalog.Text, catalog.Boolean, catalog.JSON)
	// FunctionTypes has the types of column that each function of totals takes.
	FunctionTypes = map[string][]catalog.Type{
		"sum": numberTypes, "avg": numberTypes, "min": orderedTypes, "max": orderedTypes,
		"first": scalarTypes, "last": scalarTypes, "count": append(slices.Clip(scalarTypes), catalog.TextArray), "count_distinct": scalarTypes,
	}
)

func (b *builder) addGroups(g *grouping, t *Totals) error {
	for _, name := range t.GroupBy {
		sql, kind, err := b.input("group_by", name, scalarTypes...)
		if err = cmp.Or(err, g.add(name, sql, kind, 1)); err != nil {
			return err
		}
	}
	if t.Bucket == nil {
		return nil
	}
	at, _, err := b.input("bucket", t.Bucket.Column, catalog.Time)
	return cmp.Or(err, g.add(t.Bucket.Column, b.bucket(at, t.Bucket), catalog.Time, 1))
}

// bucket gives the start of the span that holds a time, as a rollup does.
func (b *builder) bucket(at string, span *grammar.Bucket) string {
	if span.Every > 0 {
		return fmt.Sprintf("date_bin(interval '%d seconds', %s, timestamptz '1970-01-01 00:00:00+00')", span.Every/time.Second, at)
	}
	zone := b.bind(literal{span.TimeZone, catalog.Text})
	if span.Months > 0 {
		return fmt.Sprintf("cindex_internal.month_bucket(%s, %s, %d)", at, zone, span.Months)
	}
	return fmt.Sprintf("cindex_internal.day_bucket(%s, %s, %d, '%s')", at, zone, span.Days, map[bool]string{false: "1970-01-01", true: "1970-01-05"}[span.Weeks])
}

func (b *builder) addValue(g *grouping, value grammar.RollupValue) error {
	kinds, known := FunctionTypes[value.Function]
	switch {
	case !known || value.Column == "" && value.Function != "count":
		return refuse(InvalidRequest, "the value %s must be count(), or one of %v of a column, such as sum(amount)", shown(value.Name), slices.Sorted(maps.Keys(FunctionTypes)))
	case value.Column == "":
		return g.add(value.Name, "count(*)", catalog.Bigint, 1)
	}
	input, kind, err := b.input(value.Function, value.Column, kinds...)
	if err != nil {
		return err
	}
	switch value.Function {
	case "count":
		return g.add(value.Name, "count("+input+")", catalog.Bigint, 1)
	case "count_distinct":
		return g.add(value.Name, "count(DISTINCT "+input+")", catalog.Bigint, sortedWeight)
	case "sum", "avg":
		return g.add(value.Name, value.Function+"("+input+")::numeric", catalog.Numeric, 1)
	case "min", "max":
		return g.add(value.Name, value.Function+"("+input+")", kind, 1)
	}
	terms, err := b.terms(nil)
	for i := range terms {
		terms[i].descending, terms[i].nullable = value.Function == "last", false
	}
	return cmp.Or(err, g.add(value.Name, fmt.Sprintf("(array_agg(%s ORDER BY %s) FILTER (WHERE %[1]s IS NOT NULL))[1]", input, orderBy(terms)), kind, sortedWeight))
}
