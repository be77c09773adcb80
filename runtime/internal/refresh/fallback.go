package refresh

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/grammar"
)

// answerBatch is how many deferred records are in memory at once.
const answerBatch = 500

// fallback evaluates deferred records with gojq. It only supplies values: the
// window's own statement stores them, so there is one way for a row to be written.
type fallback struct {
	// evaluators caches each *grammar.Evaluator by its definition and parameters.
	evaluators sync.Map
}

// Answers are sent once they are this large, or have taken this long.
const (
	answerBytes = 1 << 20
	answerTime  = time.Second
)

type question struct {
	Offset                             int64
	NodeID                             int32
	ContractID, TemplateFQN, EventType string
	Record                             []byte
}

// answer fills the answers table for a generation's deferred records.
func (f *fallback) answer(ctx context.Context, tx pgx.Tx, generation int32) error {
	evaluator, err := f.load(ctx, tx, generation)
	if err != nil {
		return err
	}
	// One record can take seconds on a busy machine. The next step of the window brings back the usual limit.
	if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = '2min'"); err != nil {
		return err
	}
	for last := (question{Offset: -1}); ; {
		rows, _ := tx.Query(ctx, `
			SELECT DISTINCT ON (1, 2, 3, 5, 4) "offset", node_id, contract_id, template_fqn, event_type, record FROM cindex_internal.problems
			WHERE generation = $1 AND ("offset", node_id, contract_id, event_type) > ($2, $3, $4, $5) AND record IS NOT NULL
			ORDER BY 1, 2, 3, 5, 4 LIMIT $6`, generation, last.Offset, last.NodeID, last.ContractID, last.EventType, answerBatch)
		questions, err := pgx.CollectRows(rows, pgx.RowToStructByPos[question])
		if err != nil || len(questions) == 0 {
			return err
		}
		for len(questions) > 0 {
			// A connection that waits in the middle of a COPY is taken for lost, so the answers are ready before it begins.
			var answers [][]any
			for began, size := time.Now(), 0; len(questions) > 0 && size < answerBytes && time.Since(began) < answerTime; questions = questions[1:] {
				last = questions[0]
				spelt := evaluate(evaluator, last.Record)
				answers, size = append(answers, []any{generation, last.Offset, last.NodeID, last.ContractID, last.TemplateFQN, last.EventType, spelt}), size+len(spelt)
			}
			if _, err := tx.CopyFrom(ctx, pgx.Identifier{"cindex_internal", "answers"},
				[]string{"generation", "offset", "node_id", "contract_id", "template_fqn", "event_type", "rows"}, pgx.CopyFromRows(answers)); err != nil {
				return err
			}
		}
	}
}

// evaluate returns a record's answer. It is spelt by hand, since a value may be nested deeper than the encoder goes.
func evaluate(evaluator *grammar.Evaluator, data []byte) []byte {
	var rows []grammar.Row
	var failure *grammar.Failure
	if record, err := grammar.DecodeRecord(data); err != nil {
		failure = &grammar.Failure{Message: err.Error()}
	} else {
		rows, failure = evaluator.Rows(record)
	}
	if failure != nil {
		report, _ := json.Marshal(failure) // Strings always encode.
		return fmt.Appendf(nil, `[{"item": 0, "failure": %s}]`, report)
	}
	spelt := make([][]byte, len(rows))
	for i, row := range rows {
		spelt[i] = fmt.Appendf(nil, `{"item": %d, "values": [%s]}`, row.Item, bytes.Join(row.Values, []byte(",")))
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(spelt, []byte(",")))
}

func (f *fallback) load(ctx context.Context, tx pgx.Tx, generation int32) (*grammar.Evaluator, error) {
	var key string
	var stored grammar.Stored
	var values map[string]string
	err := tx.QueryRow(ctx, `
		SELECT concat(d.id, d.plan -> 'version', g.parameters), d.plan, g.parameters FROM cindex_internal.generations AS g
		JOIN cindex_internal.definitions AS d ON d.id = g.definition WHERE g.id = $1`, generation).Scan(&key, &stored, &values)
	if err != nil {
		return nil, err
	}
	if cached, ok := f.evaluators.Load(key); ok {
		return cached.(*grammar.Evaluator), nil
	}
	filter, err := stored.Bind(values)
	if err != nil {
		return nil, fmt.Errorf("this cindex cannot run the filter: %w", err)
	}
	evaluator, err := filter.Evaluator()
	if err == nil {
		f.evaluators.Store(key, evaluator)
	}
	return evaluator, err
}
