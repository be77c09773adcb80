// Package explore reads records out of PQS and evaluates filters on them in this
// process. It writes nothing to the database and needs no catalog.
package explore

import (
	"bytes"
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
	place := "where"
	if e.Column != "" {
		place = fmt.Sprintf("column %q", e.Column)
	}
	return fmt.Sprintf("%s failed on contract %s at offset %d, node %d: %s", place, e.ContractID, e.Offset, e.NodeID, e.Message)
}

// Documenter turns records into document lines.
type Documenter struct {
	source  grammar.Source
	where   *grammar.Program
	columns []column
}

type column struct {
	name    string
	key     []byte
	program *grammar.Program
}

// NewDocumenter compiles the filter's expressions.
func NewDocumenter(filter *grammar.Filter) (*Documenter, error) {
	where, err := grammar.CompileProgram(filter.Where)
	if err != nil {
		return nil, fmt.Errorf("where: %w", err)
	}
	d := &Documenter{source: filter.Source, where: where}
	for _, c := range filter.Columns {
		program, err := grammar.CompileProgram(c.Expression)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", c.Name, err)
		}
		d.columns = append(d.columns, column{c.Name, quote(c.Name), program})
	}
	return d, nil
}

// Line returns the record's document with no line end, if `where` keeps the record.
func (d *Documenter) Line(data []byte) (line []byte, kept bool, err error) {
	record, head, kept, err := d.match(data)
	if !kept {
		return nil, false, err
	}
	line = head.reserved(d.source)
	for _, c := range d.columns {
		value, err := c.program.Evaluate(record)
		if err != nil {
			return nil, false, head.failure(c.name, err)
		}
		line = fmt.Appendf(line, ",%s:%s", c.key, value)
	}
	return append(line, '}'), true, nil
}

// match is the jq stage of `where`.
func (d *Documenter) match(data []byte) (record grammar.Record, head header, kept bool, err error) {
	if head, err = readHeader(data); err != nil {
		return record, head, false, err
	}
	if record, err = grammar.DecodeRecord(data); err != nil {
		return record, head, false, head.failure("", err)
	}
	verdict, err := d.where.Evaluate(record)
	if err != nil {
		return record, head, false, head.failure("", err)
	}
	return record, head, string(verdict) == "true", nil
}

// header is what says which record this is.
type header struct {
	contractID     string
	offset, nodeID int64
	archived       bool
}

func readHeader(data []byte) (head header, err error) {
	var fields map[string]json.RawMessage // A struct would match names in any case.
	if err := json.Unmarshal(data, &fields); err != nil {
		if _, valid := errors.AsType[*json.UnmarshalTypeError](err); valid {
			return head, errors.New("a record must be a JSON object")
		}
		return head, fmt.Errorf("a record cannot be read as JSON: %w", err)
	}
	var offset, nodeID *int64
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

func (h header) failure(column string, err error) error {
	return &RecordError{ContractID: h.contractID, Offset: h.offset, NodeID: h.nodeID, Column: column, Message: err.Error()}
}

// reserved returns the start of a document, up to the user's columns.
func (h header) reserved(source grammar.Source) []byte {
	var line []byte
	switch {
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
