package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// involved returns the named index, then the target of each relation that the request includes.
func involved(ctx context.Context, find func(context.Context, string) (*catalog.Index, error), name string, request Request) ([]*catalog.Index, error) {
	if len(request.Include) > maxIncludes {
		return nil, refuse(LimitExceeded, "include has %d relations, and the most is %d", len(request.Include), maxIncludes)
	}
	index, err := find(ctx, name)
	if err != nil {
		return nil, err
	}
	indexes := []*catalog.Index{index}
	for _, include := range request.Include {
		relation, err := relationOf(index, include.Relation)
		if err != nil {
			return nil, err
		}
		target, err := find(ctx, relation.To)
		if errors.Is(err, catalog.ErrUnknown) {
			err = refuse(UnknownRelation, "relation %s leads to %s, which is not served", shown(relation.Name), relation.To)
		}
		if err != nil {
			return nil, err
		}
		indexes = append(indexes, target)
	}
	return indexes, nil
}

func relationOf(index *catalog.Index, name string) (catalog.Relation, error) {
	var names []string
	for _, relation := range index.Relations {
		if relation.Name == name {
			return relation, nil
		}
		names = append(names, shown(relation.Name))
	}
	if names == nil {
		names = []string{"none"}
	}
	return catalog.Relation{}, refuse(UnknownRelation, "unknown relation %s in include: %s has %s", shown(name), index.Name, strings.Join(names, ", "))
}

// inclusion is an Include bound to one revision of its target. It is a subquery of the page's own statement.
type inclusion struct {
	// target is the builder of the related rows.
	target  *builder
	name    string
	limit   int
	rows    string
	outputs []output
	terms   []term
	// links pairs a column of the page with the target's that must equal it.
	links [][2]catalog.Column
	// current holds while the target is at the revision that the subquery was written for.
	current string
}

func (s *statement) include(b *builder, targets []*catalog.Index, scope Scope) ([]inclusion, error) {
	var included []inclusion
	for i, include := range s.request.Include {
		switch name := include.Relation; {
		case slices.ContainsFunc(included, func(in inclusion) bool { return in.name == name }):
			return nil, refuse(InvalidRequest, "include names %s twice", shown(name))
		case slices.ContainsFunc(s.outputs, func(o output) bool { return o.name == name || o.name == TruncatedKey }):
			return nil, refuse(InvalidRequest, "include %s needs the keys %[1]s and %q: leave them out of fields", shown(name), TruncatedKey)
		}
		inner := &builder{index: targets[i], args: b.args, approach: approach{walks: true}}
		in, err := inner.inclusion(s, include, scope)
		if err != nil {
			return nil, within(include.Relation, err)
		}
		included, b.args = append(included, in), inner.args
	}
	return included, nil
}

func (b *builder) inclusion(s *statement, include Include, scope Scope) (in inclusion, err error) {
	if include.Limit < 1 || include.Limit > MaxLimit {
		return in, refuse(LimitExceeded, "limit must be from 1 to %d: query %s itself for more documents", MaxLimit, b.index.Name)
	}
	if s.request.AsOf != nil && s.index.Public != b.index.Public {
		return in, refuse(Unsupported, "as_of is an offset of %s, and %s reads another source with other offsets: query it by itself", s.index.Name, b.index.Name)
	}
	in = inclusion{target: b, name: include.Relation, limit: include.Limit}
	if in.links, err = links(s.index, b.index, include.Relation); err != nil {
		return in, err
	}
	if in.rows, err = b.rows(scope, Request{Filter: include.Filter, Live: include.Live, AsOf: s.request.AsOf}); err != nil {
		return in, err
	}
	if in.outputs, err = b.outputs(include.Fields); err != nil {
		return in, err
	}
	in.current = fmt.Sprintf("EXISTS (SELECT FROM %s AS t WHERE t.name = %s AND t.revision = %s)", servedView(b.index),
		b.bind(literal{b.index.Name, catalog.Text}), b.bind(literal{b.index.Revision, catalog.Text}))
	if in.terms, err = b.terms(include.Sort); err != nil {
		return in, err
	}
	in.terms, _ = b.withTie(in.terms, nil)
	return in, nil
}

// links checks again what the compiler did, since two indexes swap in their new versions at different times.
func links(index, target *catalog.Index, name string) ([][2]catalog.Column, error) {
	relation, err := relationOf(index, name)
	var pairs [][2]catalog.Column
	for _, link := range relation.On {
		ours, found := index.Column(link.Column)
		theirs, _ := target.Column(link.Target)
		if !found || ours.Type != theirs.Type {
			return nil, refuse(UnknownRelation, "the version of %s that is served has no %s column %s: try again once it is rebuilt", target.Name, ours.Type, shown(link.Target))
		}
		pairs = append(pairs, [2]catalog.Column{ours, theirs})
	}
	return pairs, err
}

// print writes the subquery, which gives the cells of one row more than the limit
// as one array of text. Expose makes a column of the page visible to it.
func (in inclusion) print(expose func(sql string) string) string {
	var cells, equal []string
	for _, o := range in.outputs {
		cells = append(cells, relatedCellSQL(o))
	}
	for _, link := range in.links {
		ours, theirs := expose(columnSQL(link[0])), columnSQL(link[1])
		if in.target.byContract(theirs) {
			equal = append(equal, isContract(ours))
		} else {
			equal = append(equal, theirs+" = "+ours)
		}
	}
	return fmt.Sprintf("ARRAY(SELECT ARRAY[%s] %s AND %s ORDER BY %s LIMIT %d)",
		strings.Join(cells, ", "), in.rows, allOf(equal...), orderBy(in.terms), in.limit+1)
}
