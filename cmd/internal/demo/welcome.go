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
	//go:embed welcome.txt
	welcomeText string
)

// welcome prints the demo's question, asked for a party that has an answer to it.
func (d demo) welcome(ctx context.Context) error {
	since := time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)
	conn, err := pgx.Connect(ctx, d.url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var party string
	if err := conn.QueryRow(ctx, payerSQL, since).Scan(&party); err != nil {
		return fmt.Errorf("finding a party that paid fees: %w", err)
	}
	return template.Must(template.New("welcome").Parse(welcomeText)).Execute(d.out, map[string]string{
		"Address": d.listener.Addr().String(),
		"URL":     d.url,
		"Folder":  d.folder,
		"Party":   party,
		"Since":   since,
	})
}
