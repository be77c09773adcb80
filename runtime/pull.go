package runtime

import (
	"context"
	"io"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime/internal/inspect/explore"
	"github.com/cindex-project/cindex/runtime/internal/pg"
)

// RecordError is an expression's failure on one record, which on_error decides
// about. It has the record's ContractID, Offset and NodeID, the Column (empty
// for `where`) and the Message.
type RecordError = explore.RecordError

// Documenter evaluates a filter on records, with no database. It is safe for concurrent use.
type Documenter struct{ documenter *explore.Documenter }

// NewDocumenter prepares a filter's expressions.
func NewDocumenter(filter *grammar.Filter) (*Documenter, error) {
	documenter, err := explore.NewDocumenter(filter)
	if err != nil {
		return nil, err
	}
	return &Documenter{documenter}, nil
}

// Line applies the jq stage of `where` to one JSON record and, if that keeps it,
// returns its document as `cindex run` spells it, with no line end. A failing
// expression gives a *RecordError. Any other error means that the record lacks
// its contract_id, template_fqn, offset or node_id, which on_error does not excuse.
func (d *Documenter) Line(record []byte) (line []byte, kept bool, err error) {
	return d.documenter.Line(record)
}

// Type is a template, an interface or a choice that PQS knows, with its Kind,
// full Name, Package, Aliases and, for a choice, whether it is Consuming.
type Type = explore.Type

// RecordQuery is the SQL that reads records: the Names and the SQL method of a compiler.RecordQuery.
type RecordQuery = explore.Query

// Range is the inclusive offsets to read: From or after a Cursor, up to To or
// for a Span of offsets. The zero value is everything that PQS holds.
type Range = explore.Range

// RunResult counts a run's Documents and Dropped records, and has the Cursor that resumes it.
type RunResult = explore.Result

// RunOptions says what Run reads.
type RunOptions struct {
	Filter *grammar.Filter
	Query  RecordQuery
	Range  Range
}

// PreviewOptions says what Preview reads. Its Range may start before the oldest offset.
type PreviewOptions struct {
	// From is a value of a filter's `from`. Empty is PQS.
	From  string
	Where grammar.Expression
	Query RecordQuery
	Range Range
	// Limit is the most records to write. Zero is no limit.
	Limit int64
}

// Types lists the templates, interfaces and choices that PQS knows, by name.
// Like Preview and Run, it needs only a role that can read PQS.
func (d *Database) Types(ctx context.Context) ([]Type, error) {
	source, err := d.source(ctx, grammar.FromPQS)
	if err != nil {
		return nil, err
	}
	return source.Types(ctx)
}

// Preview writes records as JSON lines in position order, and returns their
// number. One on which `where` raises is logged and left out.
func (d *Database) Preview(ctx context.Context, out io.Writer, options PreviewOptions) (int64, error) {
	source, err := d.source(ctx, options.From)
	if err != nil {
		return 0, err
	}
	return source.Preview(ctx, options.Where, options.Query, options.Range, options.Limit, out)
}

// Run writes a filter's documents as JSON lines in position order, in batches of
// up to 100 records. No transaction is open while it writes.
func (d *Database) Run(ctx context.Context, out io.Writer, options RunOptions) (RunResult, error) {
	source, err := d.source(ctx, options.Filter.From)
	if err != nil {
		return RunResult{}, err
	}
	return source.Run(ctx, options.Filter, options.Query, options.Range, out)
}

func (d *Database) source(ctx context.Context, from string) (*explore.Source, error) {
	if from == grammar.FromScan {
		return explore.Open(ctx, d.pool, pg.ScanSchema, d.options.Logger)
	}
	return explore.Open(ctx, d.pool, d.options.PQSSchema, d.options.Logger)
}
