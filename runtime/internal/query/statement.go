package query

import (
	_ "embed"
	"fmt"
	"slices"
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
}

// output is one key of a document.
type output struct {
	name string
	sql  string
	kind catalog.Type
}

func prepare(index *catalog.Index, targets []*catalog.Index, scope Scope, request Request) (*statement, error) {
	if request.Limit < 1 || request.Limit > MaxLimit {
		return nil, refuse(LimitExceeded, "limit must be from 1 to %d: follow next for more documents", MaxLimit)
	}
	b := &builder{index: index, args: []any{index.Name, index.Revision}}
	s := &statement{index: index, request: request}
	rows, err := b.rows(scope, request)
	if err != nil {
		return nil, err
	}
	if s.outputs, err = b.outputs(request.Fields); err != nil {
		return nil, err
	}
	if s.terms, err = b.terms(request.Sort); err != nil {
		return nil, err
	}
	if s.after, err = readCursor(request, index, s.terms); err != nil {
		return nil, err
	}
	if s.included, err = s.include(b, targets, scope); err != nil {
		return nil, err
	}
	s.sql = s.print(b, rows)
	s.args = b.args
	return s, nil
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

// print writes the statement over rows, which is a FROM with its WHERE. Its cells are the outputs, the terms, then the inclusions.
func (s *statement) print(b *builder, rows string) string {
	inner, cells := []string{"true AS found"}, []string{}
	expose := func(sql string) string {
		alias := fmt.Sprintf("c%d", len(inner))
		inner = append(inner, sql+" AS "+alias)
		return "page." + alias
	}
	add := func(sql string, kind catalog.Type) string {
		exposed := expose(sql)
		cells = append(cells, cellSQL(exposed, kind))
		return exposed
	}
	for _, o := range s.outputs {
		add(o.sql, o.kind)
	}
	outer := slices.Clone(s.terms)
	for i, t := range s.terms {
		outer[i].sql = add(t.sql, t.kind)
	}
	var current []string
	for _, j := range s.included {
		cells, current = append(cells, j.print(expose)), append(current, j.current)
	}
	count := "NULL::bigint"
	if s.request.Count {
		count = "(SELECT count(*) " + rows + ")"
	}
	page := s.page(b, "SELECT "+strings.Join(inner, ", ")+" "+rows)
	return strings.NewReplacer("{targets}", allOf(current...), "{count}", count,
		"{cells}", strings.Join(cells, ", "), "{page}", page, "{order}", orderBy(outer)).Replace(statementSQL)
}

// page reads one row more than the limit, to learn whether there is a next page.
//
// No btree scan gives "descending, nulls last", and "beyond x or null" cannot be
// sought. So when a nullable column leads, its values are read first, and its
// nulls only if those leave room.
func (s *statement) page(b *builder, selection string) string {
	limit := s.request.Limit + 1
	run := func(condition string, terms []term, position []*string) string {
		if position != nil {
			condition = allOf(condition, b.after(terms, position))
		}
		return fmt.Sprintf("%s AND %s ORDER BY %s LIMIT %d", selection, condition, orderBy(terms), limit)
	}
	var position []*string
	if s.after != nil {
		position = s.after.Position
	}
	lead := s.terms[0]
	if !lead.nullable || lead.computed || len(s.terms) == 1 {
		return run("true", s.terms, position)
	}
	if position != nil && position[0] == nil {
		return run(lead.sql+" IS NULL", s.terms[1:], position[1:])
	}
	valued := slices.Clone(s.terms)
	valued[0].nullable = false
	return fmt.Sprintf("WITH valued AS (%s) SELECT * FROM valued UNION ALL (%s)",
		run(lead.sql+" IS NOT NULL", valued, position),
		run(fmt.Sprintf("%s IS NULL AND (SELECT count(*) FROM valued) < %d", lead.sql, limit), s.terms[1:], nil))
}
