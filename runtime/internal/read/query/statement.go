package query

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

//go:embed statement.sql
var statementSQL string

// statement is a request bound to one revision of an index.
type statement struct {
	sql      string
	args     []any
	index    *catalog.Index
	request  Request
	outputs  []output
	terms    []term
	after    *cursor
	included []inclusion
	// affordable raises if totals would read too many rows.
	affordable string
	approach
}

// output is one key of a document.
type output struct {
	name string
	sql  string
	kind catalog.Type
}

// prepare takes what involved returns.
func prepare(indexes []*catalog.Index, scope Scope, breadth breadth, request Request) (*statement, error) {
	if request.Limit < 1 || request.Limit > MaxLimit {
		return nil, refuse(LimitExceeded, "limit must be from 1 to %d: follow next for more documents", MaxLimit)
	}
	index := indexes[0]
	b := &builder{index: index, args: []any{index.Name, index.Revision}, scope: scope, asOf: request.AsOf, involved: indexes, approach: chooseApproach(index, breadth, request)}
	s, rows, err := b.statement(request)
	if err != nil {
		return nil, err
	}
	if s.after, err = readCursor(request, index, s.terms); err != nil {
		return nil, err
	}
	if s.included, err = s.include(b); err != nil {
		return nil, err
	}
	s.sql = s.print(b, rows)
	s.args = b.args
	return s, nil
}

// statement works out which documents a request asks for, as a FROM with its WHERE, and their keys and order.
func (b *builder) statement(request Request) (s *statement, rows string, err error) {
	s = &statement{index: b.index, request: request, affordable: "true", approach: b.approach}
	if rows, err = b.rows(request); err == nil && request.Totals != nil {
		rows, s.affordable, err = b.total(rows, request)
	}
	if err == nil {
		s.outputs, err = b.outputs(request.Fields)
	}
	if err == nil {
		s.terms, err = b.terms(request.Sort)
	}
	return s, rows, err
}

func (b *builder) outputs(names []string) ([]output, error) {
	var outputs []output
	if names == nil {
		for _, column := range b.index.Columns {
			outputs = append(outputs, output{column.Name, columnSQL(column), column.Type})
		}
	}
	if len(names) > maxFields {
		return nil, refuse(LimitExceeded, "fields has %d names, and the most is %d", len(names), maxFields)
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, refuse(InvalidRequest, "fields names %s twice", shown(name))
		}
		target, err := b.resolve(name)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, output{name, b.value(target), target.column.Type})
	}
	return outputs, nil
}

// print writes the statement over rows, which is a FROM with its WHERE. Its cells are the outputs, the terms that are no output, then the inclusions.
func (s *statement) print(b *builder, rows string) string {
	inner, cells, aliases := []string{"true AS found"}, []string{}, map[string]string{}
	expose := func(sql string) string {
		if _, ok := aliases[sql]; !ok {
			aliases[sql] = "c" + strconv.Itoa(len(inner))
			inner = append(inner, sql+" AS "+aliases[sql])
		}
		return "page." + aliases[sql]
	}
	add := func(sql string, kind catalog.Type) { cells = append(cells, cellSQL(expose(sql), kind)) }
	for _, o := range s.outputs {
		add(o.sql, o.kind)
	}
	outer := slices.Clone(s.terms)
	for i, t := range s.terms {
		if outer[i].sql = expose(t.sql); s.outputOf(t) < 0 {
			add(t.sql, t.kind)
		}
	}
	with, enough := b.withAudiences()
	for _, j := range s.included {
		cells = append(cells, j.print(expose))
	}
	count := "NULL::bigint"
	if s.request.Count {
		count = "(SELECT count(*) " + rows + ")"
	}
	page := s.page(b, strings.Join(inner, ", "), rows)
	return strings.NewReplacer("{with}", with, "{served}", servedView(s.index), "{limit}", strconv.Itoa(s.request.Limit+1), "{targets}", allOf(s.current(b), enough, s.affordable), "{count}", count,
		"{history_from}", b.historyFrom(s.request), "{also_rejected}", b.alsoRejected(), "{everything}", strconv.FormatBool(!b.scope.limits(s.index)), "{cells}", strings.Join(cells, ", "), "{page}", page, "{order}", orderBy(outer)).Replace(statementSQL)
}

// current holds while the other indexes are at the revisions that the statement was written for, and a time stands for the same offset.
func (s *statement) current(b *builder) string {
	tests := []string{requireCurrent(s.index, s.request)}
	for _, other := range b.involved[1:] {
		tests = append(tests, requireCurrent(other, s.request), fmt.Sprintf("EXISTS (SELECT FROM %s AS t WHERE t.name = %s AND t.revision = %s)",
			servedView(other), b.bind(literal{other.Name, catalog.Text}), b.bind(literal{other.Revision, catalog.Text})))
	}
	if at := s.request.AsOfTime; at != nil {
		tests = append(tests, fmt.Sprintf("(SELECT cindex_internal.offset_at(%s, '%s')) = %s", b.bind(literal{postgresTime(*at), catalog.Time}), s.index.Source(), b.number(*b.asOf)))
	}
	return allOf(tests...)
}

// servedView names the catalog's view that lists an index. The one without rollups is quicker to plan and to start.
func servedView(index *catalog.Index) string {
	if index.RollupOf == "" {
		return internalName("serving")
	}
	return internalName("served")
}

// page reads one row more than the limit, to learn whether there is a next page.
//
// No btree scan gives "descending, nulls last", and "beyond x or null" cannot be
// sought. So when a nullable column leads, its values are read first, and its
// nulls only if those leave room.
func (s *statement) page(b *builder, columns, rows string) string {
	limit, terms := s.request.Limit+1, s.terms
	var pinned []term
	var position []*string
	if s.after != nil {
		position = s.after.Position
	}
	if b.seek != nil {
		pinned, terms, position = b.seek.split(terms, position)
	}
	terms, position = b.withTie(terms, position)
	run := func(condition string, pinned, terms []term, position []*string) string {
		if position != nil {
			condition = allOf(condition, b.after(terms, position))
		}
		return b.first(columns, rows+" AND "+condition, slices.Concat(pinned, terms), limit)
	}
	lead := terms[0]
	if b.narrow || s.request.Totals != nil || !lead.nullable || lead.computed || len(terms) == 1 {
		return run("true", pinned, terms, position)
	}
	lead.nullable = false
	amongNulls := pinned
	if b.seek != nil {
		// The planner does not see that IS NULL fixes a column, so the order must name it to match the index.
		amongNulls = slices.Concat(pinned, []term{lead})
	}
	if position != nil && position[0] == nil {
		return run(lead.sql+" IS NULL", amongNulls, terms[1:], position[1:])
	}
	valued := run(lead.sql+" IS NOT NULL", pinned, slices.Concat([]term{lead}, terms[1:]), position)
	if b.seek != nil && b.seek.bounded {
		return valued
	}
	return fmt.Sprintf("WITH valued AS (%s) SELECT * FROM valued UNION ALL (%s)", valued,
		run(fmt.Sprintf("%s IS NULL AND (SELECT count(*) FROM valued) < %d", lead.sql, limit), amongNulls, terms[1:], nil))
}

// outputOf returns the place of the output that holds a term's value, or -1.
func (s *statement) outputOf(t term) int {
	return slices.IndexFunc(s.outputs, func(o output) bool { return o.sql == t.sql })
}
