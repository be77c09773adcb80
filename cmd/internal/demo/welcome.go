package demo

import (
	"context"
	_ "embed"
	"fmt"
	"text/template"
	"time"

	"github.com/jackc/pgx/v5"
)

var (
	//go:embed payer.sql
	payerSQL string
	//go:embed params.sql
	paramsSQL string
	//go:embed welcome.txt
	welcomeText string
)

// welcome prints the demo's question, asked for a party that has an answer to it.
func (d demo) welcome(ctx context.Context) error {
	to := time.Now().UTC().Truncate(time.Hour)
	from := to.Add(-time.Hour)
	var party string
	if err := d.ask(ctx, &party, payerSQL, from); err != nil {
		return fmt.Errorf("finding a party that paid fees: %w", err)
	}
	return template.Must(template.New("welcome").Parse(welcomeText)).Execute(d.out, map[string]string{
		"Address": d.listener.Addr().String(),
		"URL":     d.url,
		"Folder":  d.folder,
		"Party":   party,
		"From":    from.Format(time.RFC3339),
		"To":      to.Format(time.RFC3339),
	})
}

// ask reads one value from the demo's database.
func (d demo) ask(ctx context.Context, result any, sql string, args ...any) error {
	conn, err := pgx.Connect(ctx, d.url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return conn.QueryRow(ctx, sql, args...).Scan(result)
}
