package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/cindex-project/cindex/grammar"
)

// pullWindow is the offsets in one COPY, which is about 5,000 transactions.
const pullWindow = 15000

// pull is the design that takes ledger data out of the database: `where` is pushed down, records
// are read as JSON and decoded once, gojq evaluates them, and a second connection copies them in meanwhile.
func (r *race) pull() {
	ctx := r.t.Context()
	reader, writer := connect(r.t, r.p), connect(r.t, r.p)
	_, err := reader.Exec(ctx, baselineSettings)
	must(r.t, err)
	rows, err := reader.Query(ctx, `SELECT "offset", transaction_id FROM __transactions`)
	must(r.t, err)
	ids, offset, id := map[int64]string{}, int64(0), ""
	_, err = pgx.ForEachRow(rows, []any{&offset, &id}, func() error { ids[offset] = id; return nil })
	must(r.t, err)

	for _, x := range r.indexes {
		e, batches := r.newEvaluator(x, ids, connect(r.t, r.p)), make(chan *bytes.Buffer, 1)
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error {
			defer close(batches)
			for from := r.first; from <= r.last; from += pullWindow {
				batch, err := e.window(ctx, reader, from, min(from+pullWindow-1, r.last))
				if err != nil {
					return err
				}
				select {
				case batches <- batch:
				case <-ctx.Done():
				}
			}
			return nil
		})
		group.Go(func() error {
			for batch := range batches {
				if _, err := writer.PgConn().CopyFrom(ctx, batch, "COPY "+x.into(e.stored)+" FROM STDIN"); err != nil {
					return err
				}
			}
			return nil
		})
		must(r.t, group.Wait())
	}
}

// evaluator turns one filter's records into COPY's text format.
type evaluator struct {
	index
	query  string
	names  []string
	stored []stored
	// audience gives the id of some readers and observers.
	audience      func(readers, observers string) (string, error)
	ids           map[int64]string
	where, header *grammar.Program
	programs      []*grammar.Program
}

// header is what the reserved columns are made of.
type header struct {
	Contract, Template string
	Parties            [][]string
	Observers          []string
	Divulged           bool
	Event, Archive     position
}

type position struct {
	ID struct {
		Offset int64
		Node   int64 `json:"node_id"`
	}
	At string
}

const (
	contractHeader = `{contract: .contract_id, template: .template_fqn, observers, parties: [.signatories, .observers], divulged: .divulged_only,
		event: {id: .create_event_id, at: .created_effective_at}, archive: {id: .archive_event_id, at: .archived_effective_at}}`
	exerciseHeader = `{contract: .contract_id, template: .template_fqn, observers,
		parties: [.witnesses, .controllers, .signatories, if .consuming then .observers else null end],
		event: {id: .exercise_event_id, at: .exercised_effective_at}}`
)

func (r *race) newEvaluator(x index, ids map[int64]string, conn *pgx.Conn) *evaluator {
	program := func(expression grammar.Expression) *grammar.Program {
		compiled, err := grammar.CompileProgram(expression)
		must(r.t, err)
		return compiled
	}
	text := contractHeader
	if x.filter.Source == grammar.SourceExercises {
		text = exerciseHeader
	}
	head, err := grammar.ParseSelect(x.filter.Source, 2, text)
	must(r.t, err)
	e := &evaluator{
		index: x, names: x.given(), stored: r.storedColumns(x), audience: r.audiences(x, conn), query: x.records.SQL(x.known, false), ids: ids,
		where: program(x.filter.Where), header: program(head),
	}
	for _, column := range x.filter.Columns {
		e.programs = append(e.programs, program(column.Expression))
	}
	return e
}

// audiences asks the database only for those that are new.
func (r *race) audiences(x index, conn *pgx.Conn) func(readers, observers string) (string, error) {
	known, query := map[[2]string]string{}, "SELECT cindex_internal.audience_id("+r.generation(x)+", $1::text::text[], $2::text::text[])::text"
	return func(readers, observers string) (id string, err error) {
		if id = known[[2]string{readers, observers}]; id == "" {
			err = conn.QueryRow(r.t.Context(), query, readers, observers).Scan(&id)
			known[[2]string{readers, observers}] = id
		}
		return id, err
	}
}

func (e *evaluator) window(ctx context.Context, conn *pgx.Conn, from, to int64) (*bytes.Buffer, error) {
	rows, err := conn.Query(ctx, e.query, from, to)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var batch bytes.Buffer
	for rows.Next() {
		if err := e.line(&batch, rows.RawValues()[0]); err != nil {
			return nil, err
		}
	}
	return &batch, rows.Err()
}

var copyEscapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

const copyNull = `\N`

func (e *evaluator) line(out *bytes.Buffer, text []byte) error {
	record, err := grammar.DecodeRecord(text)
	if err != nil {
		return err
	}
	if kept, err := e.where.Evaluate(record); string(kept) != "true" {
		return err
	}
	h, err := e.readHeader(record)
	if err != nil || h.Divulged && e.filter.Source == grammar.SourceActive {
		return err
	}
	cells := e.reservedCells(h)
	for i, program := range e.programs {
		value, err := program.Evaluate(record)
		if err != nil {
			return err
		}
		cell := string(value)
		if value[0] == '"' && e.Columns[i].Type != "jsonb" {
			if err := json.Unmarshal(value, &cell); err != nil {
				return err
			}
		}
		if cell = copyEscapes.Replace(cell); string(value) == "null" {
			cell = copyNull
		}
		cells = append(cells, cell)
	}
	return e.write(out, cells)
}

// write takes cells in the order of names.
func (e *evaluator) write(out *bytes.Buffer, cells []string) (err error) {
	given := make(row, len(cells)+1)
	for i, cell := range cells {
		given[e.names[i]] = cell
	}
	given["_audience"], err = e.audience(given["_readers"], given["_observers"])
	packed := make([]string, len(e.stored))
	for i, column := range e.stored {
		packed[i] = column.cell(given)
	}
	out.WriteString(strings.Join(packed, "\t") + "\n")
	return err
}

func (e *evaluator) readHeader(record grammar.Record) (h header, err error) {
	text, err := e.header.Evaluate(record)
	if err == nil {
		err = json.Unmarshal(text, &h)
	}
	return h, err
}

func (e *evaluator) reservedCells(h header) []string {
	latest, archivedAt := h.Event, copyNull
	if h.Archive.At != "" {
		latest, archivedAt = h.Archive, strconv.FormatInt(h.Archive.ID.Offset, 10)
	}
	readers := slices.Concat(h.Parties...)
	slices.Sort(readers)
	cells := e.positionCells(latest)
	// No party id or name holds a character that an array or COPY would need escaped.
	cells = append(cells, h.Contract, h.Template, "{"+strings.Join(slices.Compact(readers), ",")+"}", "{"+strings.Join(h.Observers, ",")+"}")
	if e.holdsContracts() {
		cells = slices.Concat(cells, []string{archivedAt, strconv.FormatBool(h.Divulged)}, e.positionCells(h.Event), []string{"true"})
	}
	return cells
}

func (e *evaluator) positionCells(p position) []string {
	return []string{strconv.FormatInt(p.ID.Offset, 10), strconv.FormatInt(p.ID.Node, 10), p.At, e.ids[p.ID.Offset]}
}
