package explore

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/template"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

//go:embed sql/ledger.sql
var ledgerText string

var ledgerTemplate = template.Must(template.New("ledger.sql").Parse(ledgerText))

// A ledgerPart chooses the lines that ledger.sql gives.
type ledgerPart struct{ Stays, Earlier, Survivors bool }

func (ledgerPart) Types() string { return catalog.TypesSQL }

func (p ledgerPart) sql() string {
	var sql strings.Builder
	_ = ledgerTemplate.Execute(&sql, p) // The template is fixed.
	return sql.String()
}

// Record writes a range as a ledger file, after the creates of the earlier contracts that the range uses. A range
// that reaches into pruned history gets all the contracts that outlived that history. It returns the number of lines.
func (s *Source) Record(ctx context.Context, to io.Writer, offsets Range) (written int64, err error) {
	earlier := ledgerPart{Earlier: true}
	r, err := s.newReader(ctx, Query{Function: "creates", SQL: func(_ []string, has bool) string {
		earlier.Stays = has
		return ledgerPart{Stays: has}.sql()
	}}, offsets, false)
	if r != nil {
		err = s.snapshot(ctx, func(tx pgx.Tx) (err error) {
			earlier.Survivors, err = r.skipPruned(ctx, tx)
			return err
		})
	}
	if r == nil || err != nil || r.at.Through >= r.to && !earlier.Survivors {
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
	if earlier.Survivors || r.at.Last != (transaction{}) {
		err = s.snapshot(ctx, func(tx pgx.Tx) error { return r.fill(ctx, tx, earlier.sql(), r.at.Through+1, r.to) })
		if err = cmp.Or(err, r.spool.each(write)); err != nil {
			return 0, err
		}
	}
	err = r.each(ctx, write)
	return written, cmp.Or(err, out.Flush())
}

// skipPruned starts the range after pruned history, of which PQS has only parts of transactions.
func (r *reader) skipPruned(ctx context.Context, tx pgx.Tx) (skipped bool, err error) {
	held, err := readExtent(ctx, tx)
	if err != nil || !held.prunedAt(r.at.Through+1) {
		return false, err
	}
	if r.to < *held.pruned {
		return false, fmt.Errorf("PQS has pruned that range: its history is whole only after offset %d", *held.pruned)
	}
	r.log.Warn("of pruned history, the recording has only the contracts that outlived it", "pruned_offset", *held.pruned)
	r.at.Through = *held.pruned
	r.at.Last, err = lastTransaction(ctx, tx, r.at.Through)
	return true, err
}
