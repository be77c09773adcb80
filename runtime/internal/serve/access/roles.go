package access

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

var (
	//go:embed sql/held.sql
	heldSQL string
	//go:embed sql/roles.sql
	rolesSQL string
)

// Role gives its users a view of its parties' rows, or the operator's routes.
type Role struct {
	Name         string   `json:"name"`
	Organisation string   `json:"organisation"`
	Kind         string   `json:"kind"`
	Parties      []string `json:"parties"`
	Users        []string `json:"users"`
}

// Roles lists every role, by organisation and name.
func Roles(ctx context.Context, db pg.Querier) ([]Role, error) {
	rows, _ := db.Query(ctx, rolesSQL) // CollectRows reports the error.
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Role])
}

// Organisations lists every organisation, by name.
func Organisations(ctx context.Context, db pg.Querier) ([]string, error) {
	rows, _ := db.Query(ctx, "SELECT name FROM cindex_internal.organisations ORDER BY name")
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// rolesOf is not cached, so that a revocation holds at once in every copy of the server.
func rolesOf(ctx context.Context, db pg.Querier, user string) (scope query.Scope, operator bool, err error) {
	var read, audited []string
	err = pg.Reread(func() error { return db.QueryRow(ctx, heldSQL, user).Scan(&read, &audited, &operator) })
	if err != nil {
		return query.Scope{}, false, fmt.Errorf("reading the caller's roles: %w", err)
	}
	return query.Parties(read...).Or(query.Observed(audited...)), operator, nil
}
