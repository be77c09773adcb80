package verify

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// definition is what the catalog says of an index that serves.
type definition struct {
	Name, Source                 string
	Generation, Start, Documents int64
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
		Where, Each   string
		Witnesses     bool
		SkipsArchives bool `json:"skips_archives"`
		Columns       []column
	}
}

type column struct {
	Name, Type, Expression string
	SQLName                string `json:"sql_name"`
	CreatedName            string `json:"created_name"`
}

func (c column) held() string { return cmp.Or(c.SQLName, c.Name) }

// A checker recomputes one index.
type checker struct {
	definition
	kind kind
	// cursor is -1 before the first window.
	cursor int64
	held   extent
	// fields are those that the filter can read, of which ofTransaction are not PQS's own columns.
	fields, ofTransaction []string
	// varying are those that, with the template, tell the records of one key apart. A payload never changes.
	varying []string
	// evaluated holds what the records of the current key gave, which often agree in all of those.
	evaluated map[string]outcome
	// item is the row of a record that is being judged, or rejects.
	item      int
	condition grammar.Node
	evaluator *grammar.Evaluator
	// stored finds a column by either of its names in storage.
	stored map[string]column
}

func newChecker(d definition) (*checker, error) {
	c := &checker{definition: d, kind: kindOf(d.Plan.Shape, d.Plan.Objects), cursor: -1, evaluated: map[string]outcome{}, stored: map[string]column{}}
	if d.Cursor != nil {
		c.cursor = *d.Cursor
	}
	text := grammar.Stored{Source: grammar.Source(d.Plan.Shape.Name), Version: d.Plan.Version, Where: d.Plan.Where, Each: d.Plan.Each}
	for _, col := range c.Plan.Columns {
		text.Columns = append(text.Columns, grammar.StoredColumn{Name: col.Name, Expression: col.Expression})
		c.stored[col.held()] = col
		if col.CreatedName != "" {
			c.stored[col.CreatedName] = column{Name: col.Name + " (at the create)", Type: col.Type}
		}
	}
	filter, err := text.Bind(d.Parameters)
	if err != nil {
		return nil, err
	}
	read := fieldsRead(filter)
	c.fields, c.ofTransaction = names(read, func(grammar.Field) bool { return true }), names(read, grammar.Field.OfTransaction)
	c.varying = names(read, func(field grammar.Field) bool { return field.Kind != grammar.FieldJSON })
	if len(c.varying) < len(c.fields) {
		c.varying = append(c.varying, "template_fqn")
	}
	c.condition = filter.Where.Tree
	c.evaluator, err = filter.Evaluator()
	return c, err
}

// column finds one of the filter's columns, or a reserved one, by the name that a filter gives it.
func (c *checker) column(name string) column {
	if i := slices.IndexFunc(c.Plan.Columns, func(col column) bool { return col.Name == name }); i >= 0 {
		return c.Plan.Columns[i]
	}
	switch {
	case strings.HasSuffix(name, "_effective_at"):
		return column{Name: name, Type: "timestamptz"}
	case strings.HasSuffix(name, "_offset"), strings.HasSuffix(name, "_node_id"), name == catalog.ItemColumn:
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
	// witnessed is set when the witnesses of a create may read its row.
	witnessed bool
}

func (d *document) good() bool { return d != nil && d.failure == nil }

// An outcome is all that the filter makes of a record: its rows by their items, or a document's failure.
type outcome struct {
	rows    map[int]object
	failure json.RawMessage
}

func (o outcome) kept() bool { return o.failure != nil || len(o.rows) > 0 }

// rejects stands for an item when the rejects of a record with items are judged.
const rejects = -1

// evaluate returns nil for a record that gives nothing for the item that is being judged.
func (c *checker) evaluate(record object) *document {
	o := c.outcomeOf(record)
	if values, ok := o.rows[c.item]; ok {
		return &document{record: record, values: values, witnessed: c.Plan.Witnesses}
	} else if o.failure != nil && (c.item == rejects || !c.Plan.Shape.Items) {
		return &document{record: record, failure: o.failure, witnessed: c.Plan.Witnesses}
	}
	return nil
}

func (c *checker) outcomeOf(record object) outcome {
	key := string(record.only(c.varying))
	o, known := c.evaluated[key]
	if !known {
		o = c.run(record.only(c.fields))
		c.evaluated[key] = o
	}
	return o
}

// run takes the JSON of a record's fields.
func (c *checker) run(fields []byte) outcome {
	input, err := grammar.DecodeRecord(fields)
	if err != nil {
		return outcome{failure: null}
	} else if !grammar.Preselects(c.condition, input) {
		return outcome{}
	}
	rows, failed := c.evaluator.Rows(input)
	if failed != nil {
		return outcome{failure: encode(failed.Column)}
	}
	o := outcome{rows: map[int]object{}}
	for _, row := range rows {
		values := object{}
		for i, col := range c.Plan.Columns {
			values[col.held()] = row.Values[i]
		}
		if o.rows[row.Item] = values; c.Plan.Shape.Items {
			values[catalog.ItemColumn] = encode(row.Item)
		}
	}
	return o
}
