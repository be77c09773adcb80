package explore

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"text/template"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

//go:embed sql/ledger.sql
var ledgerText string

var ledgerTemplate = template.Must(template.New("ledger.sql").Parse(ledgerText))

func ledgerSQL(stays, earlier bool) string {
	var sql strings.Builder
	_ = ledgerTemplate.Execute(&sql, map[string]any{"Stays": stays, "Earlier": earlier, "Types": catalog.TypesSQL}) // The template is fixed.
	return sql.String()
}

// Record writes a range as a ledger file, after the creates of the earlier contracts that the range uses. It returns the number of lines.
func (s *Source) Record(ctx context.Context, to io.Writer, offsets Range) (written int64, err error) {
	var stays bool
	r, err := s.newReader(ctx, Query{Function: "creates", SQL: func(_ []string, has bool) string {
		stays = has
		return ledgerSQL(stays, false)
	}}, offsets, false)
	if r != nil {
		err = s.snapshot(ctx, func(tx pgx.Tx) error { return r.skipPruned(ctx, tx) })
	}
	if r == nil || err != nil || r.at.Through >= r.to {
		return 0, cmp.Or(err, errors.New("PQS has no transaction in that range"))
	}
	out := bufio.NewWriter(to)
	var line bytes.Buffer
	write := func(transaction []byte) error {
		if err := json.Compact(&line, transaction); err != nil {
			return err
		}
		line.WriteByte('\n')
		written++
		_, err := line.WriteTo(out)
		return err
	}
	if r.at.Last != (transaction{}) {
		err = s.snapshot(ctx, func(tx pgx.Tx) error { return r.fill(ctx, tx, ledgerSQL(stays, true), r.at.Through+1, r.to) })
		if err = cmp.Or(err, r.spool.each(write)); err != nil {
			return 0, err
		}
	}
	err = r.each(ctx, write)
	return written, cmp.Or(err, out.Flush())
}

// skipPruned starts the range after pruned history, of which PQS has only parts of transactions.
func (r *reader) skipPruned(ctx context.Context, tx pgx.Tx) error {
	held, err := readExtent(ctx, tx)
	if err == nil && held.prunedAt(r.at.Through+1) {
		r.log.Warn("the recording starts after pruned history", "pruned_offset", *held.pruned)
		r.at.Through = *held.pruned
		r.at.Last, err = lastTransaction(ctx, tx, r.at.Through)
	}
	return err
}
