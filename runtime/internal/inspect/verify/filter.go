package verify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// definition is what the catalog says of an index that serves.
type definition struct {
	Name, Source      string
	Generation, Start int64
	// Diverged is set while the source cannot be followed.
	Diverged bool
	// Inexact is the offset up to which rows need not match the source, or -1.
	Inexact    int64
	Cursor     *int64
	Parameters map[string]string
	// Retained is the offset up to which retention has removed rows, or -1.
	Retained int64
	Rollups  []*rollup
	Plan     struct {
		Version       int
		Names         []string
		Shape         catalog.Shape
		Objects       catalog.Objects
		Where         string
		SkipsArchives bool `json:"skips_archives"`
		Columns       []column
	}
}

type column struct {
	Name, Type, Expression string
	SQLName                string `json:"sql_name"`
	CreatedName            string `json:"created_name"`
	program                *grammar.Program
}

func (c column) held() string { return cmp.Or(c.SQLName, c.Name) }

// A checker recomputes one index.
type checker struct {
	definition
	kind kind
	// cursor is -1 before the first window.
	cursor int64
	held   extent
	// fields are those that the filter can read.
	fields []string
	// evaluated holds what they gave under the current key, whose records often agree in all of them.
	evaluated map[string]*document
	condition grammar.Node
	where     *grammar.Program
	// stored finds a column by either of its names in storage.
	stored map[string]column
}

func newChecker(d definition) (*checker, error) {
	c := &checker{definition: d, kind: kindOf(d.Plan.Shape, d.Plan.Objects), cursor: -1, evaluated: map[string]*document{}, stored: map[string]column{}}
	if d.Cursor != nil {
		c.cursor = *d.Cursor
	}
	where, err := grammar.ParseStoredWhere(d.Plan.Where, d.Plan.Version, d.Parameters)
	if err == nil {
		c.condition = where.Tree
		c.where, err = grammar.CompileProgram(where)
	}
	if err != nil {
		return nil, fmt.Errorf("where: %w", err)
	}
	trees := []grammar.Node{c.condition}
	for i := range c.Plan.Columns {
		col := &c.Plan.Columns[i]
		expression, err := grammar.ParseStored(col.Expression, d.Plan.Version, d.Parameters)
		if err == nil {
			col.program, err = grammar.CompileProgram(expression)
		}
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", col.Name, err)
		}
		trees = append(trees, expression.Tree)
		c.stored[col.held()] = *col
		if col.CreatedName != "" {
			c.stored[col.CreatedName] = column{Name: col.Name + " (at the create)", Type: col.Type}
		}
	}
	c.fields = fieldsRead(grammar.Source(d.Plan.Shape.Name), trees)
	return c, nil
}

// column finds one of the filter's columns, or a reserved one, by the name that a filter gives it.
func (c *checker) column(name string) column {
	if i := slices.IndexFunc(c.Plan.Columns, func(col column) bool { return col.Name == name }); i >= 0 {
		return c.Plan.Columns[i]
	}
	switch {
	case strings.HasSuffix(name, "_effective_at"):
		return column{Name: name, Type: "timestamptz"}
	case strings.HasSuffix(name, "_offset"), strings.HasSuffix(name, "_node_id"):
		return column{Name: name, Type: "bigint"}
	}
	return column{Name: name, Type: "text"}
}

// A document is what the filter makes of a record that it keeps.
type document struct {
	record object
	values object
	// failure is the first column that failed, null for `where`, and nil when nothing did.
	failure json.RawMessage
}

func (d *document) good() bool { return d != nil && d.failure == nil }

// evaluate returns nil for a record that the filter passes over.
func (c *checker) evaluate(record object) *document {
	input := record.only(c.fields)
	d, known := c.evaluated[string(input)]
	if !known {
		d = c.run(input)
		c.evaluated[string(input)] = d
	}
	if d == nil {
		return nil
	}
	return &document{record: record, values: d.values, failure: d.failure}
}

// run is evaluate for the JSON of a record's fields. Its document has no record.
func (c *checker) run(fields []byte) *document {
	var kept json.RawMessage
	input, err := grammar.DecodeRecord(fields)
	undecoded := err != nil
	if !undecoded {
		kept, err = c.where.Evaluate(input)
	}
	switch {
	case err != nil && (undecoded || grammar.Preselects(c.condition, input)):
		return &document{failure: null}
	case string(kept) != "true":
		return nil
	}
	d := &document{values: object{}}
	for _, col := range c.Plan.Columns {
		if d.values[col.held()], err = col.program.Evaluate(input); err != nil {
			d.failure = encode(col.Name)
			break
		}
	}
	return d
}
