package query

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// Page is the answer to a request. All of it comes from one snapshot.
type Page struct {
	Documents []json.RawMessage
	// Next is the After of the following page, or empty on the last.
	Next string
	// Offset is the index's cursor: nil before its first refresh.
	Offset *int64
	// HistoryFrom is the first offset from which the answer lacks nothing: nil if it lacks nothing at all.
	HistoryFrom *int64
	// Count is the number of matching documents on all pages, if it was asked for.
	Count *int64
	// State is the index's. Time is the ledger time that it has reached, or nil.
	State string
	Time  *string
	// Rejected is the number of skipped records in the caller's scope.
	Rejected int64
	// AsOf is the offset at which it was read, if one was asked for.
	AsOf *int64
}

// JSON returns the page as the HTTP API sends it.
func (p *Page) JSON() []byte {
	size := len(p.Next) + 256
	for _, document := range p.Documents {
		size += len(document) + 1
	}
	out := append(make([]byte, 0, size), `{"documents":[`...)
	for i, document := range p.Documents {
		out = append(appendComma(out, i), document...)
	}
	next := "null"
	if p.Next != "" {
		next = `"` + p.Next + `"`
	}
	out = append(out, `],"next":`+next+`,"offset":`+offsetJSON(p.Offset)+`,"history_from":`+offsetJSON(p.HistoryFrom)...)
	if p.State != "" {
		reached, _ := json.Marshal(p.Time) // A string always encodes.
		out = fmt.Appendf(out, `,"state":%q,"time":%s,"rejected":%d`, p.State, reached, p.Rejected)
	}
	if p.AsOf != nil {
		out = strconv.AppendInt(append(out, `,"as_of":`...), *p.AsOf, 10)
	}
	if p.Count != nil {
		out = strconv.AppendInt(append(out, `,"count":`...), *p.Count, 10)
	}
	return append(out, "}\n"...)
}

func offsetJSON(offset *int64) string {
	if offset == nil {
		return "null"
	}
	return strconv.FormatInt(*offset, 10)
}

// errOutdated means that the statement was written for a revision of the index that is no longer served, or for too few audiences.
var errOutdated = errors.New("the index keeps changing")

// scanner turns the rows of a statement into a page.
type scanner struct {
	offset, historyFrom, count pgtype.Int8
	resets                     int
	state                      string
	at                         pgtype.Timestamptz
	rejected                   int64
	found                      pgtype.Bool
	// targets points at the fields above and at the cells, in the order of statement.sql.
	targets        []any
	outputs, terms []*cell
	keys           [][]byte
	related        []*related
	scratch, last  []byte
}

func newScanner(s *statement) *scanner {
	r := &scanner{}
	r.targets = []any{&r.offset, &r.historyFrom, &r.resets, &r.state, &r.at, &r.rejected, &r.count, &r.found}
	for i, o := range s.outputs {
		r.outputs = append(r.outputs, &cell{kind: o.kind})
		r.keys = append(r.keys, append(appendString(appendComma(nil, i), o.name), ':'))
	}
	for _, c := range r.outputs {
		r.targets = append(r.targets, c.target())
	}
	for _, t := range s.terms {
		if i := s.outputOf(t); i >= 0 {
			r.terms = append(r.terms, r.outputs[i])
			continue
		}
		c := &cell{kind: t.kind}
		r.terms, r.targets = append(r.terms, c), append(r.targets, c.target())
	}
	for _, in := range s.included {
		more := &related{inclusion: in}
		r.related, r.targets = append(r.related, more), append(r.targets, &more.cells)
	}
	return r
}

func (r *scanner) document() json.RawMessage {
	r.scratch = r.appendDocument(r.scratch[:0])
	return bytes.Clone(r.scratch)
}

func (r *scanner) appendDocument(out []byte) []byte {
	out = append(out, '{')
	for i, c := range r.outputs {
		out = c.appendJSON(append(out, r.keys[i]...))
	}
	return append(appendRelated(out, r.related), '}')
}

// cursor returns the position of the row scanned last.
func (r *scanner) cursor(s *statement) string {
	next := cursor{Index: s.index.Name, Generation: s.index.Generation, Resets: r.resets, Sort: sortDigest(s.request), AsOf: s.request.AsOf}
	for _, c := range r.terms {
		next.Position = append(next.Position, c.position())
	}
	return next.encode()
}

// scan reads the next row. Nothing keeps the key of a view that is computed on request unique, and pages would skip a row that repeats it.
func (r *scanner) scan(s *statement, rows pgx.Rows) error {
	if err := rows.Scan(r.targets...); err != nil || !s.index.Computed() {
		return err
	}
	var position []byte
	for _, c := range r.terms {
		spelt := c.appendJSON(nil)
		if c.kind == catalog.Numeric && bytes.ContainsRune(spelt, '.') {
			spelt = append(bytes.TrimSuffix(bytes.TrimRight(spelt, `0"`), []byte(".")), '"')
		}
		position = append(append(position, spelt...), ',')
	}
	if bytes.Equal(position, r.last) {
		return refuse(ViewFailed, "view %s has two rows with the same key, so it cannot be paged: its `key` must name more columns", s.index.Name)
	}
	r.last = position
	return nil
}

// collect ends the page at the limit, or sooner once it has grown past maxPageBytes.
func (s *statement) collect(rows pgx.Rows) (*Page, error) {
	defer rows.Close()
	r, page := newScanner(s), &Page{}
	current, size := false, 0
	for rows.Next() {
		full := len(page.Documents) == s.request.Limit || size >= maxPageBytes
		if full {
			page.Next = r.cursor(s)
		}
		if err := r.scan(s, rows); err != nil {
			return nil, err
		}
		if full {
			break
		}
		if current = true; r.found.Valid {
			page.Documents = append(page.Documents, r.document())
			size += len(r.scratch)
		}
	}
	switch {
	case rows.Err() != nil:
		return nil, rows.Err()
	case !current:
		return nil, errOutdated
	case s.after != nil && s.after.Resets != r.resets:
		return nil, staleCursor("the source of index " + s.index.Name + " was reset")
	case s.request.AsOf != nil && r.historyFrom.Valid && r.historyFrom.Int64-1 > *s.request.AsOf:
		return nil, refuse(UnanswerableOffset, "%s cannot be read so as of offset %d: what this request needs is known only from offset %d", s.index.Name, *s.request.AsOf, r.historyFrom.Int64)
	}
	page.Offset, page.HistoryFrom, page.Count = optional(r.offset), optional(r.historyFrom), optional(r.count)
	page.State, page.Time, page.Rejected, page.AsOf = r.state, SpellTime(r.at), r.rejected, s.request.AsOf
	return page, nil
}

func optional(value pgtype.Int8) *int64 {
	if !value.Valid {
		return nil
	}
	return &value.Int64
}
