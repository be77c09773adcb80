package runtime

import (
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime/internal/pull"
)

// RecordError is an expression's failure on one record, which on_error decides
// about. It has the record's ContractID, Offset and NodeID, the Column (empty
// for `where`) and the Message.
type RecordError = pull.RecordError

// Documenter evaluates a filter on records, with no database. It is safe for concurrent use.
type Documenter struct{ documenter *pull.Documenter }

// NewDocumenter prepares a filter's expressions.
func NewDocumenter(filter *grammar.Filter) (*Documenter, error) {
	documenter, err := pull.NewDocumenter(filter)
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
