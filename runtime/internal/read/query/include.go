package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// A finder looks an index up by its name.
type finder func(context.Context, string) (*catalog.Index, error)

// involved returns the named index, then the target of each relation that the request includes or tests.
func involved(ctx context.Context, find finder, name string, request Request) ([]*catalog.Index, error) {
	index, err := find(ctx, name)
	if err != nil {
		return nil, err
	}
	w := walk{find: find, indexes: []*catalog.Index{index}}
	err = w.condition(ctx, index, request.Filter)
	for i := 0; err == nil && i < len(request.Include); i++ {
		err = w.relation(ctx, index, request.Include[i].Relation, request.Include[i].Filter)
	}
	return w.indexes, err
}

// A walk gathers those.
type walk struct {
	find    finder
	indexes []*catalog.Index
}

func (w *walk) relation(ctx context.Context, index *catalog.Index, name string, filter Condition) error {
	if len(w.indexes) > maxIncludes {
		return refuse(LimitExceeded, "include and $any follow more than %d relations", maxIncludes)
	}
	relation, err := relationOf(index, name)
	if err != nil {
		return err
	}
	target, err := w.find(ctx, relation.To)
	if errors.Is(err, catalog.ErrUnknown) {
		err = refuse(UnknownRelation, "relation %s leads to %s, which is not served", shown(relation.Name), relation.To)
	}
	if err != nil {
		return err
	}
	w.indexes = append(w.indexes, target)
	return w.condition(ctx, target, filter)
}

func (w *walk) condition(ctx context.Context, index *catalog.Index, condition Condition) (err error) {
	var parts []Condition
	switch condition := condition.(type) {
	case All:
		parts = condition
	case Any:
		parts = condition
	case Not:
		parts = []Condition{condition.Of}
	case Some:
		if isRelation(index, condition.Field) {
			return w.relation(ctx, index, condition.Field, condition.Where)
		}
	}
	for i := 0; err == nil && i < len(parts); i++ {
		err = w.condition(ctx, index, parts[i])
	}
	return err
}

// follow returns the builder of a relation's rows, and each column with the target's that must equal it.
func (b *builder) follow(name string) (*builder, [][2]catalog.Column, error) {
	relation, err := relationOf(b.index, name)
	if err != nil {
		return nil, nil, err
	}
	i := slices.IndexFunc(b.involved, func(index *catalog.Index) bool { return index.Name == relation.To })
	if i < 0 {
		return nil, nil, refuse(Unsupported, "the relation %s cannot be followed here", shown(name))
	}
	target := b.involved[i]
	if b.asOf != nil && b.index.Public != target.Public {
		return nil, nil, refuse(Unsupported, "as_of is an offset of %s, and %s reads another source with other offsets: query it by itself", b.index.Name, target.Name)
	}
	pairs, err := links(b.index, target, relation)
	return b.nested(target), pairs, err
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
	return catalog.Relation{}, refuse(UnknownRelation, "unknown relation %s: %s has %s", shown(name), index.Name, strings.Join(names, ", "))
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
}

func (s *statement) include(b *builder) ([]inclusion, error) {
	var included []inclusion
	for _, include := range s.request.Include {
		switch name := include.Relation; {
		case slices.ContainsFunc(included, func(in inclusion) bool { return in.name == name }):
			return nil, refuse(InvalidRequest, "include names %s twice", shown(name))
		case slices.ContainsFunc(s.outputs, func(o output) bool { return o.name == name || o.name == TruncatedKey }):
			return nil, refuse(InvalidRequest, "include %s needs the keys %[1]s and %q: leave them out of fields", shown(name), TruncatedKey)
		}
		in, err := b.inclusion(include)
		if err != nil {
			return nil, within(include.Relation, err)
		}
		included, b.args = append(included, in), in.target.args
	}
	return included, nil
}

func (b *builder) inclusion(include Include) (in inclusion, err error) {
	in = inclusion{name: include.Relation, limit: include.Limit}
	if in.target, in.links, err = b.follow(include.Relation); err != nil {
		return in, err
	}
	if include.Limit < 1 || include.Limit > MaxLimit {
		return in, refuse(LimitExceeded, "limit must be from 1 to %d: query %s itself for more documents", MaxLimit, in.target.index.Name)
	}
	in.target.conditions = 0
	if in.rows, err = in.target.rows(Request{Filter: include.Filter, Live: include.Live}); err != nil {
		return in, err
	}
	if in.outputs, err = in.target.outputs(include.Fields); err != nil {
		return in, err
	}
	if in.terms, err = in.target.terms(include.Sort); err != nil {
		return in, err
	}
	in.terms, _ = in.target.withTie(in.terms, nil)
	return in, nil
}

// links checks again what the compiler did, since two indexes swap in their new versions at different times.
func links(index, target *catalog.Index, relation catalog.Relation) ([][2]catalog.Column, error) {
	var pairs [][2]catalog.Column
	for _, link := range relation.On {
		ours, found := index.Column(link.Column)
		theirs, _ := target.Column(link.Target)
		if !found || ours.Type != theirs.Type {
			return nil, refuse(UnknownRelation, "the version of %s that is served has no %s column %s: try again once it is rebuilt", target.Name, ours.Type, shown(link.Target))
		}
		pairs = append(pairs, [2]catalog.Column{ours, theirs})
	}
	return pairs, nil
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
