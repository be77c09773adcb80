// Package explore reads records out of PQS and evaluates filters on them in this
// process. It writes nothing to the database and needs no catalog.
package explore

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/cindex-project/cindex/grammar"
)

// RecordError is the failure of one record, which on_error decides about.
type RecordError struct {
	ContractID     string
	Offset, NodeID int64
	// Column is empty when `where` failed.
	Column  string
	Message string
}

func (e *RecordError) Error() string {
	place := fmt.Sprintf("column %q", e.Column)
	switch e.Column {
	case "":
		place = "where"
	case grammar.ItemColumn:
		place = "each"
	}
	if e.ContractID == "" {
		return fmt.Sprintf("%s failed on the transaction at offset %d: %s", place, e.Offset, e.Message)
	}
	return fmt.Sprintf("%s failed on contract %s at offset %d, node %d: %s", place, e.ContractID, e.Offset, e.NodeID, e.Message)
}

// Documenter turns records into document lines.
type Documenter struct {
	filter    *grammar.Filter
	evaluator *grammar.Evaluator
	// keys are the names of the columns, as JSON.
	keys [][]byte
}

// NewDocumenter compiles the filter's expressions.
func NewDocumenter(filter *grammar.Filter) (d *Documenter, err error) {
	d = &Documenter{filter: filter}
	for _, c := range filter.Columns {
		d.keys = append(d.keys, quote(c.Name))
	}
	d.evaluator, err = filter.Evaluator()
	return d, err
}

// Lines returns the record's documents, with no line ends.
func (d *Documenter) Lines(data []byte) (lines [][]byte, err error) {
	head, err := readHeader(data, d.filter.Source)
	if err != nil {
		return nil, err
	}
	record, err := grammar.DecodeRecord(data)
	if err != nil {
		return nil, head.failure(&grammar.Failure{Message: err.Error()})
	}
	rows, failed := d.evaluator.Rows(record)
	if failed != nil {
		return nil, head.failure(failed)
	}
	for _, row := range rows {
		line := head.reserved(d.filter.Source)
		if d.filter.Each != nil {
			line = fmt.Appendf(line, `,"%s":%d`, grammar.ItemColumn, row.Item)
		}
		for i, value := range row.Values {
			line = fmt.Appendf(line, ",%s:%s", d.keys[i], value)
		}
		lines = append(lines, append(line, '}'))
	}
	return lines, nil
}

// header is what says which record this is.
type header struct {
	contractID     string
	offset, nodeID int64
	archived       bool
}

func readHeader(data []byte, source grammar.Source) (head header, err error) {
	var fields map[string]json.RawMessage // A struct would match names in any case.
	if err := json.Unmarshal(data, &fields); err != nil {
		if _, valid := errors.AsType[*json.UnmarshalTypeError](err); valid {
			return head, errors.New("a record must be a JSON object")
		}
		return head, fmt.Errorf("a record cannot be read as JSON: %w", err)
	}
	var offset, nodeID *int64
	if source == grammar.SourceTransactions {
		if json.Unmarshal(fields["offset"], &offset) != nil || offset == nil {
			return head, errors.New("a record's offset is missing or not an integer")
		}
		return header{offset: *offset}, nil
	}
	if json.Unmarshal(fields["offset"], &offset) != nil || json.Unmarshal(fields["node_id"], &nodeID) != nil || offset == nil || nodeID == nil {
		return head, errors.New("a record's offset or node_id is missing or not an integer")
	}
	head.offset, head.nodeID = *offset, *nodeID
	for _, name := range []string{"contract_id", "template_fqn"} {
		if text(fields[name]) == "" {
			return head, fmt.Errorf("the %s of the record at offset %d, node %d is missing, empty or not a string", name, head.offset, head.nodeID)
		}
	}
	head.contractID, head.archived = text(fields["contract_id"]), text(fields["event_type"]) == "archived"
	return head, nil
}

func (h header) failure(failed *grammar.Failure) error {
	return &RecordError{ContractID: h.contractID, Offset: h.offset, NodeID: h.nodeID, Column: *cmp.Or(failed.Column, new("")), Message: failed.Message}
}

// reserved returns the start of a document, up to the user's columns.
func (h header) reserved(source grammar.Source) []byte {
	var line []byte
	switch {
	case source == grammar.SourceTransactions:
		return fmt.Appendf(nil, `{"_op":"append","_offset":%d`, h.offset)
	case source == grammar.SourceExercises, source == grammar.SourceCreates, source == grammar.SourceArchives:
		line = []byte(`{"_op":"append"`)
	case h.archived:
		line = fmt.Appendf(nil, `{"_op":"upsert","_archived_at_offset":%d`, h.offset)
	default:
		line = []byte(`{"_op":"upsert","_archived_at_offset":null`)
	}
	return fmt.Appendf(line, `,"_offset":%d,"_node_id":%d,"_contract_id":%s`, h.offset, h.nodeID, quote(h.contractID))
}

// text returns the value of a JSON string, and "" for anything else.
func text(raw json.RawMessage) (value string) {
	_ = json.Unmarshal(raw, &value)
	return value
}

func quote(value string) []byte {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // A string always encodes.
	return bytes.TrimSpace(quoted.Bytes())
}
