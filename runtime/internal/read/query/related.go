package query

import (
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// TruncatedKey is the key under which a document lists the included relations that were cut at their limit.
const TruncatedKey = "_truncated"

// related receives one inclusion of each row in turn.
type related struct {
	inclusion
	// cells holds the outputs of the first related row, then those of the second, and so on.
	cells pgtype.FlatArray[pgtype.Text]
}

// relatedCellSQL gives a value as text that no setting of the session changes.
func relatedCellSQL(o output) string {
	switch o.kind {
	case catalog.Time:
		return "lower(trunc(extract(epoch FROM " + o.sql + ") * 1000000)::text)"
	case catalog.TextArray:
		return "to_jsonb(" + o.sql + ")::text"
	}
	return o.sql + "::text"
}

// relatedCell reads what relatedCellSQL gives.
func relatedCell(kind catalog.Type, text pgtype.Text) cell {
	switch {
	case !text.Valid || kind == catalog.Text || kind == catalog.Numeric || kind == catalog.Time && strings.HasSuffix(text.String, "infinity"):
		return cell{kind: kind, text: text}
	case kind == catalog.Time:
		micros, _ := strconv.ParseInt(text.String, 10, 64) // It was a bigint.
		return cell{kind: kind, instant: pgtype.Timestamptz{Time: time.UnixMicro(micros), Valid: true}}
	}
	return cell{kind: catalog.JSON, text: text}
}

// appendRelated continues a document that already has a key.
func appendRelated(out []byte, all []*related) []byte {
	var truncated []pgtype.Text
	for _, r := range all {
		out = append(appendString(append(out, ','), r.name), ':', '[')
		count := len(r.cells) / len(r.outputs)
		for row := range min(count, r.limit) {
			out = r.appendDocument(appendComma(out, row), row)
		}
		if out = append(out, ']'); count > r.limit {
			truncated = append(truncated, pgtype.Text{String: r.name, Valid: true})
		}
	}
	if truncated == nil {
		return out
	}
	return appendList(append(out, `,"`+TruncatedKey+`":`...), truncated)
}

func (r *related) appendDocument(out []byte, row int) []byte {
	out = append(out, '{')
	for i, o := range r.outputs {
		value := relatedCell(o.kind, r.cells[row*len(r.outputs)+i])
		out = value.appendJSON(append(appendString(appendComma(out, i), o.name), ':'))
	}
	return append(out, '}')
}
