package verify

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/cindex-project/cindex/sqlgen/catalog"

	"github.com/jackc/pgx/v5"
)

// A rollup adds up its index's rows again as they pass. It holds one entry for each group.
type rollup struct {
	ID, Name  string
	GroupBy   []string `json:"group_by"`
	Bucket    *catalog.Bucket
	Values    []aggregate
	VisibleTo string `json:"visible_to"`

	index    *checker
	zone     *time.Location
	expected groups
	// unsure is set when PQS no longer shows all that the base was made of.
	unsure bool
}

// A part names the totals that are kept together. Group is a JSON object of the group's columns.
type part struct {
	base, visible bool
	group         string
}

type groups map[part]*totals

func (r *rollup) prepare(c *checker) (err error) {
	r.index, r.expected = c, groups{}
	for i := range r.Values {
		r.Values[i].input = c.column(r.Values[i].Column)
	}
	if r.Bucket != nil {
		r.zone, err = time.LoadLocation(r.Bucket.TimeZone)
	}
	return err
}

// groupColumns returns the columns that tell groups apart.
func (r *rollup) groupColumns() (columns []column) {
	for _, name := range r.GroupBy {
		columns = append(columns, r.index.column(name))
	}
	if r.Bucket != nil {
		columns = append(columns, r.index.column(r.Bucket.Column))
	}
	return columns
}

// totalsOf returns the totals that a row belongs to.
func (r *rollup) totalsOf(all groups, row object, base, visible bool) *totals {
	group := object{}
	for _, col := range r.groupColumns() {
		group[col.Name] = normal(col.Type, row.get(col.held()))
	}
	return r.at(all, part{base, visible, string(encode(group))})
}

func (r *rollup) at(all groups, p part) *totals {
	if all[p] == nil {
		all[p] = &totals{values: make([]total, len(r.Values))}
	}
	return all[p]
}

// count adds a row of the index: a stored one, or for the base one that retention has removed.
func (r *rollup) count(row object, base bool) {
	if r.index.kind.holdsContracts && !live(row) {
		return
	}
	grouped := row
	if r.Bucket != nil {
		held := r.index.column(r.Bucket.Column).held()
		grouped = row.with(object{held: r.bucket(row.get(held))})
	}
	t := r.totalsOf(r.expected, grouped, base, r.visible(row))
	t.rows++
	for i, a := range r.Values {
		if row.has(a.input.held()) && a.byPlace() {
			a.add(&t.values[i], 1, encode(placed{r.index.place(row), row[a.input.held()]}))
		} else if row.has(a.input.held()) {
			a.add(&t.values[i], 1, row[a.input.held()])
		}
	}
}

// visible reports whether the party that a group is shown to may read the row itself.
func (r *rollup) visible(row object) bool {
	return r.VisibleTo != "" && slices.Contains(decode[[]string](row["_readers"]), row.text(r.index.column(r.VisibleTo).held()))
}

// readParts adds up what the rollup's table holds.
func (r *rollup) readParts(ctx context.Context, tx pgx.Tx) (groups, error) {
	stored := groups{}
	var row object
	rows, _ := tx.Query(ctx, statement("parts", pgx.Identifier{r.ID}.Sanitize()), uncached, r.index.Generation)
	_, err := pgx.ForEachRow(rows, []any{&row}, func() error {
		t := r.totalsOf(stored, row, row.is("_base"), row.is("_visible"))
		t.rows += row.number("_rows")
		for i, a := range r.Values {
			a.add(&t.values[i], row.number(fmt.Sprint("_count_", i+1)), a.fromPart(row.get(fmt.Sprint("_value_", i+1))))
		}
		clear(row)
		return nil
	})
	return stored, err
}

// verify compares the stored parts with the rows that were counted.
func (r *rollup) verify(ctx context.Context, tx pgx.Tx, limit int) (Index, error) {
	result := Index{Name: r.Name, RollupOf: r.index.Name, Offset: r.index.Cursor, Differences: []Difference{}}
	stored, err := r.readParts(ctx, tx)
	if err != nil {
		return result, fmt.Errorf("rollup %s: %w", r.Name, err)
	}
	all := maps.Clone(stored)
	maps.Copy(all, r.expected)
	byText := func(a, b part) int { return slices.Compare(a.text(), b.text()) }
	for _, p := range slices.SortedFunc(maps.Keys(all), byText) {
		result.add(r.judge(p, r.at(stored, p), r.at(r.expected, p)), limit)
	}
	if result.NotCheckable > 0 {
		result.Note = "PQS has pruned or redacted rows that retention folded into the base"
	}
	return result, nil
}

func (p part) text() []string { return []string{p.group, fmt.Sprint(p.base, p.visible)} }

func (r *rollup) judge(p part, stored, expected *totals) (v verdict) {
	d := Difference{Kind: changed, Group: json.RawMessage(p.group), Base: p.base}
	if stored.rows != expected.rows {
		d.Columns = append(d.Columns, ColumnDifference{"_rows", encode(stored.rows), encode(expected.rows)})
	}
	for i, a := range r.Values {
		d.Columns = append(d.Columns, a.differences(&stored.values[i], &expected.values[i])...)
	}
	switch {
	case d.Columns == nil:
		return verdict{matching: min(stored.rows, 1)}
	case p.base && r.unsure:
		return verdict{notCheckable: 1}
	case stored.rows == 0 && expected.rows > 0:
		d.Kind, d.Columns = missing, nil
	case expected.rows == 0:
		d.Kind, d.Columns = extra, nil
	}
	return verdict{differences: []Difference{d}}
}
