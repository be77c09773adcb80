package access

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/catalog/audit"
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
func (g Grants) Roles(ctx context.Context) ([]Role, error) {
	if err := pg.CheckCatalog(ctx, g.pool); err != nil {
		return nil, err
	}
	rows, _ := g.pool.Query(ctx, rolesSQL) // CollectRows reports the error.
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Role])
}

// Organisations lists every organisation, by name.
func (g Grants) Organisations(ctx context.Context) ([]string, error) {
	if err := pg.CheckCatalog(ctx, g.pool); err != nil {
		return nil, err
	}
	rows, _ := g.pool.Query(ctx, "SELECT name FROM cindex_internal.organisations ORDER BY name")
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// Audit returns up to limit entries of the audit log, newest first. Unless before is zero, their ids are below it.
func (g Grants) Audit(ctx context.Context, before int64, limit int) ([]audit.Entry, error) {
	if err := pg.CheckCatalog(ctx, g.pool); err != nil {
		return nil, err
	}
	return audit.List(ctx, g.pool, before, limit)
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
