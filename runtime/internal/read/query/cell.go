package query

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// cell receives one value of each row in turn.
type cell struct {
	kind    catalog.Type
	text    pgtype.Text
	whole   pgtype.Int8
	instant pgtype.Timestamptz
	list    pgtype.FlatArray[pgtype.Text]
}

// cellSQL fetches as text the types whose text is already their spelling, so that no digit passes through a float.
func cellSQL(value string, kind catalog.Type) string {
	if kind == catalog.Numeric || kind == catalog.JSON || kind == catalog.Boolean {
		return value + "::text"
	}
	return value
}

func (c *cell) target() any {
	switch c.kind {
	case catalog.Bigint, catalog.Integer:
		return &c.whole
	case catalog.Time:
		return &c.instant
	case catalog.TextArray:
		return &c.list
	}
	return &c.text
}

func (c *cell) null() bool {
	return !c.text.Valid && !c.whole.Valid && !c.instant.Valid && c.list == nil
}

// appendJSON spells the value as a document does.
func (c *cell) appendJSON(out []byte) []byte {
	switch {
	case c.null():
		return append(out, "null"...)
	case c.whole.Valid && (c.whole.Int64 > maxSafeInteger || c.whole.Int64 < -maxSafeInteger):
		return append(strconv.AppendInt(append(out, '"'), c.whole.Int64, 10), '"')
	case c.whole.Valid:
		return strconv.AppendInt(out, c.whole.Int64, 10)
	case c.instant.InfinityModifier != pgtype.Finite:
		return appendString(out, c.instant.InfinityModifier.String())
	case c.instant.Valid:
		return appendTime(out, c.instant.Time.UTC())
	case c.list != nil:
		return appendList(out, c.list)
	case c.kind == catalog.JSON || c.kind == catalog.Boolean:
		return AppendSpelt(out, c.text.String)
	}
	return appendString(out, c.text.String)
}

// position spells the value as a cursor does.
func (c *cell) position() *string {
	switch {
	case c.null():
		return nil
	case c.whole.Valid:
		return new(strconv.FormatInt(c.whole.Int64, 10))
	case c.instant.InfinityModifier != pgtype.Finite:
		return new(c.instant.InfinityModifier.String())
	case c.instant.Valid:
		return new(postgresTime(c.instant.Time))
	}
	return new(c.text.String)
}

func appendTime(out []byte, instant time.Time) []byte {
	if instant.Year() < 0 {
		return instant.AppendFormat(fmt.Appendf(out, `"-%06d`, -instant.Year()), `-01-02T15:04:05.000000Z"`)
	}
	return instant.AppendFormat(out, `"2006-01-02T15:04:05.000000Z"`)
}

func appendList(out []byte, list []pgtype.Text) []byte {
	out = append(out, '[')
	for i, item := range list {
		if out = appendComma(out, i); item.Valid {
			out = appendString(out, item.String)
		} else {
			out = append(out, "null"...)
		}
	}
	return append(out, ']')
}

func appendComma(out []byte, position int) []byte {
	if position == 0 {
		return out
	}
	return append(out, ',')
}

// appendString copies the usual string, an id with nothing to escape, without starting an encoder.
func appendString(out []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			buffer := bytes.NewBuffer(out)
			encoder := json.NewEncoder(buffer)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(text) // A string always encodes.
			return buffer.Bytes()[:buffer.Len()-1]
		}
	}
	return append(append(append(out, '"'), text...), '"')
}
