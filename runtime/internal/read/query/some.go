package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// A reliance is a related index that decides which rows match, with the columns that are tested there.
type reliance struct {
	index  *catalog.Index
	tested []string
}

// nested returns the builder of a subquery. Its rows are called d too, and hide those of b. Join takes its work back.
func (b *builder) nested(index *catalog.Index) *builder {
	return &builder{index: index, args: b.args, conditions: b.conditions, scope: b.scope, asOf: b.asOf, involved: b.involved, approach: approach{walks: true}}
}

func (b *builder) join(inner *builder) {
	b.args, b.conditions, b.relies = inner.args, inner.conditions, append(b.relies, inner.relies...)
}

// isRelation reports whether $any on a name is about a relation. A column of that name that can hold a list comes first.
func isRelation(index *catalog.Index, name string) bool {
	column, _ := index.Column(name)
	return column.Type != catalog.JSON && column.Type != catalog.TextArray &&
		slices.ContainsFunc(index.Relations, func(r catalog.Relation) bool { return r.Name == name })
}

func (b *builder) some(test Some, depth int) (string, error) {
	if b.item == nil && isRelation(b.index, test.Field) {
		return b.someRelated(test, depth)
	}
	target, err := b.resolve(test.Field)
	if err != nil {
		return "", err
	}
	b.tested = append(b.tested, target.column.Name)
	list, item := b.value(target), catalog.Column{Name: test.Field, SQLName: "item", Type: catalog.JSON}
	items := fmt.Sprintf("SELECT nullif(jsonb_array_elements(CASE WHEN jsonb_typeof(%[1]s) = 'array' THEN %[1]s END), 'null')", list)
	if kind := target.column.Type; kind == catalog.TextArray {
		items, item.Type = "SELECT unnest("+list+`) COLLATE "C"`, catalog.Text
	} else if kind != catalog.JSON {
		return "", refuse(InvalidOperand, "$any needs a list or a relation, and %s is %s", shown(test.Field), kind)
	}
	inner := b.nested(b.index)
	inner.item = &item
	holds, err := inner.group(allOf, []Condition{test.Where}, depth+1)
	b.join(inner)
	return fmt.Sprintf("EXISTS (SELECT FROM (%s) AS d (item) WHERE %s)", items, holds), err
}

// someRelated reads the related index within the same scope, so a document that the caller may not see makes no row match.
func (b *builder) someRelated(test Some, depth int) (string, error) {
	inner, pairs, err := b.follow(test.Field)
	if err != nil {
		return "", err
	}
	source, err := inner.source()
	if err != nil {
		return "", err
	}
	holds, err := inner.group(allOf, []Condition{test.Where}, depth+1)
	var keys, equal []string
	for i, pair := range pairs {
		ours, theirs := columnSQL(pair[0]), columnSQL(pair[1])
		if inner.byContract(theirs) {
			ours, theirs = "cindex_internal.contract_key("+ours+")", "d._key"
		}
		keys, equal = append(keys, fmt.Sprintf("%s AS k%d", theirs, i)), append(equal, fmt.Sprintf("related.k%d = %s", i, ours))
		b.tested, inner.tested = append(b.tested, pair[0].Name), append(inner.tested, pair[1].Name)
	}
	b.join(inner)
	b.relies = append(b.relies, reliance{inner.index, inner.tested})
	return fmt.Sprintf("EXISTS (SELECT FROM (SELECT %s %s) AS related WHERE %s)", strings.Join(keys, ", "), inner.rowsOf(source, b.scope, holds), allOf(equal...)), err
}

// alsoRejected adds the skipped records of the related indexes that decide which rows match.
func (b *builder) alsoRejected() (sql string) {
	counted := map[int]bool{b.index.Generation: true}
	for _, r := range b.relies {
		if !counted[r.index.Generation] {
			counted[r.index.Generation] = true
			sql += fmt.Sprintf(" + (cindex_internal.standing(%d, %t)).rejected", r.index.Generation, !b.scope.limits(r.index))
		}
	}
	return sql
}
