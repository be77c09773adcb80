package refresh

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/grammar"
)

// answerBatch is how many deferred records are in memory at once.
const answerBatch = 500

// fallback evaluates deferred records with gojq. It only supplies values: the
// window's own statement stores them, so there is one way for a row to be written.
type fallback struct {
	// programs caches each *grammar.Program by its expression, version and parameters.
	programs sync.Map
}

type question struct {
	Offset     int64
	NodeID     int32
	ContractID string
	Record     []byte
}

// answer is the outcome of one column. It is empty for a column that is never deferred.
type answer struct {
	Value json.RawMessage `json:"value,omitempty"`
	Error *string         `json:"error,omitempty"`
}

// answer fills the answers table for a generation's deferred records.
func (f *fallback) answer(ctx context.Context, tx pgx.Tx, generation int32) error {
	programs, err := f.load(ctx, tx, generation)
	if err != nil {
		return err
	}
	for last := (question{Offset: -1}); ; {
		rows, _ := tx.Query(ctx, `
			SELECT "offset", node_id, contract_id, record FROM cindex_internal.problems
			WHERE generation = $1 AND ("offset", node_id, contract_id) > ($2, $3, $4) AND record IS NOT NULL
			ORDER BY 1, 2, 3 LIMIT $5`, generation, last.Offset, last.NodeID, last.ContractID, answerBatch)
		questions, err := pgx.CollectRows(rows, pgx.RowToStructByPos[question])
		if err != nil || len(questions) == 0 {
			return err
		}
		_, err = tx.CopyFrom(ctx, pgx.Identifier{"cindex_internal", "answers"},
			[]string{"generation", "offset", "node_id", "contract_id", "columns"},
			pgx.CopyFromSlice(len(questions), func(i int) ([]any, error) {
				q := questions[i]
				return []any{generation, q.Offset, q.NodeID, q.ContractID, evaluate(programs, q.Record)}, nil
			}))
		if err != nil {
			return err
		}
		last = questions[len(questions)-1]
	}
}

func evaluate(programs []*grammar.Program, data []byte) []answer {
	answers := make([]answer, len(programs))
	record, unreadable := grammar.DecodeRecord(data)
	for i, program := range programs {
		if program == nil {
			continue
		}
		err := unreadable
		if err == nil {
			answers[i].Value, err = program.Evaluate(record)
		}
		if err != nil {
			answers[i] = answer{Error: new(err.Error())}
		}
	}
	return answers
}

// load returns a program for each column that can be deferred, and nil for the others.
func (f *fallback) load(ctx context.Context, tx pgx.Tx, generation int32) ([]*grammar.Program, error) {
	var columns []struct {
		Name       string `json:"name"`
		Expression string `json:"expression"`
		MayDefer   bool   `json:"may_defer"`
	}
	var version int
	var values map[string]string
	err := tx.QueryRow(ctx, `
		SELECT d.plan -> 'columns', coalesce((d.plan ->> 'version')::int, 1), g.parameters
		FROM cindex_internal.generations AS g
		JOIN cindex_internal.definitions AS d ON d.id = g.definition WHERE g.id = $1`, generation).Scan(&columns, &version, &values)
	if err != nil {
		return nil, err
	}
	programs := make([]*grammar.Program, len(columns))
	for i, column := range columns {
		if column.MayDefer {
			var invalid error
			if programs[i], invalid = f.program(column.Expression, version, values); invalid != nil {
				err = errors.Join(err, fmt.Errorf("this cindex cannot run column %q: %w", column.Name, invalid))
			}
		}
	}
	return programs, err
}

func (f *fallback) program(text string, version int, values map[string]string) (*grammar.Program, error) {
	key := fmt.Sprintf("%d %q %q", version, text, values) // fmt prints a map in key order.
	if cached, ok := f.programs.Load(key); ok {
		return cached.(*grammar.Program), nil
	}
	expression, err := grammar.ParseStored(text, version, values)
	if err != nil {
		return nil, err
	}
	program, err := grammar.CompileProgram(expression)
	if err == nil {
		f.programs.Store(key, program)
	}
	return program, err
}
