package grammar

import (
	"errors"
	"fmt"

	"github.com/cindex-project/cindex/grammar/internal/value"
)

// Evaluator makes the rows of a filter from its records, as the generated SQL does. It is safe for concurrent use.
type Evaluator struct {
	// gate and each are nil for a filter with no `each`.
	gate, each, where *Program
	names             []string
	columns           []*Program
}

// Row is the values of a filter's columns, in order.
type Row struct {
	// Item is the row's place among the values of `each`, or 0.
	Item int
	// Values are compact JSON.
	Values [][]byte
}

// ItemColumn is the reserved column that holds a Row's Item. A failure of `each` has it as its Column.
const ItemColumn = "_item"

// Failure is why a record gives no rows.
type Failure struct {
	// Column is nil when `where` failed.
	Column  *string `json:"column"`
	Message string  `json:"error"`
}

// maxMessage is how many characters of an error are kept.
const maxMessage = 1000

func failure(column *string, err error) *Failure {
	message := []rune(err.Error())
	return &Failure{column, string(message[:min(len(message), maxMessage)])}
}

// Evaluator compiles a filter whose parameters are bound.
func (f *Filter) Evaluator() (e *Evaluator, err error) {
	compile := func(place string, expression Expression) *Program {
		program, invalid := CompileProgram(expression)
		if invalid != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", place, invalid))
		}
		return program
	}
	if f.Each == nil {
		e = &Evaluator{where: compile("where", f.Where)}
	} else {
		e = &Evaluator{gate: compile("where", f.Gate()), each: compile("each", *f.Each), where: compile("where", f.ItemWhere())}
	}
	for _, column := range f.Columns {
		e.names, e.columns = append(e.names, column.Name), append(e.columns, compile(fmt.Sprintf("column %q", column.Name), column.Expression))
	}
	return e, err
}

// Rows returns what a record gives: all of its rows, or none and its first failure. It does not ask [Preselects].
func (e *Evaluator) Rows(record Record) (rows []Row, failed *Failure) {
	if e.each == nil {
		return e.appendRow(nil, record, 0)
	}
	if kept, failed := keeps(e.gate, record); !kept {
		return nil, failed
	}
	items, err := e.each.compiled.Items(record.value)
	if err != nil {
		return nil, failure(new(ItemColumn), err)
	}
	for i, item := range items {
		if rows, failed = e.appendRow(rows, Record{value.With(record.value, ItemField, item)}, i); failed != nil {
			failed.Message = fmt.Sprintf("item %d: %s", i, failed.Message)
			return nil, failed
		}
	}
	return rows, nil
}

func keeps(where *Program, record Record) (bool, *Failure) {
	verdict, err := where.Evaluate(record)
	if err != nil {
		return false, failure(nil, err)
	}
	return string(verdict) == "true", nil
}

func (e *Evaluator) appendRow(rows []Row, record Record, item int) ([]Row, *Failure) {
	if kept, failed := keeps(e.where, record); !kept {
		return rows, failed
	}
	row := Row{Item: item, Values: make([][]byte, len(e.columns))}
	for i, column := range e.columns {
		var err error
		if row.Values[i], err = column.Evaluate(record); err != nil {
			return nil, failure(&e.names[i], err)
		}
	}
	return append(rows, row), nil
}
