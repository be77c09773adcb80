package runtime

import (
	"cmp"
	"context"
	"math"

	"github.com/cindex-project/cindex/runtime/internal/catalog/audit"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
)

// Role belongs to an organisation. Its Kind is "reader", "auditor" or "operator", and its Users are tokens' subjects.
type Role = access.Role

// AuditEntry is a change to organisations or roles, or a refused request.
type AuditEntry = audit.Entry

// CreateOrganisation creates an organisation, unless it exists.
func (d *Database) CreateOrganisation(ctx context.Context, name string) error {
	return access.Change(ctx, d.pool, func(g access.Grants) error { return g.CreateOrganisation(ctx, name) })
}

// DropOrganisation removes an organisation that has no roles.
func (d *Database) DropOrganisation(ctx context.Context, name string) error {
	return access.Change(ctx, d.pool, func(g access.Grants) error { return g.DropOrganisation(ctx, name) })
}

// CreateRole creates a role with its parties and users.
func (d *Database) CreateRole(ctx context.Context, role Role) error {
	return access.Change(ctx, d.pool, func(g access.Grants) error { return g.CreateRole(ctx, role) })
}

// DropRole removes a role.
func (d *Database) DropRole(ctx context.Context, name string) error {
	return access.Change(ctx, d.pool, func(g access.Grants) error { return g.DropRole(ctx, name) })
}

// Grant adds parties and users to a role. Servers apply it from their next request.
func (d *Database) Grant(ctx context.Context, role string, parties, users []string) error {
	return access.Change(ctx, d.pool, func(g access.Grants) error { return g.Grant(ctx, role, parties, users) })
}

// Revoke takes parties and users from a role. It changes nothing if the role lacks one of them.
func (d *Database) Revoke(ctx context.Context, role string, parties, users []string) error {
	return access.Change(ctx, d.pool, func(g access.Grants) error { return g.Revoke(ctx, role, parties, users) })
}

// Organisations lists the organisations by name.
func (d *Database) Organisations(ctx context.Context) ([]string, error) {
	if err := pg.CheckCatalog(ctx, d.pool); err != nil {
		return nil, err
	}
	return access.Organisations(ctx, d.pool)
}

// Roles lists the roles by organisation and name.
func (d *Database) Roles(ctx context.Context) ([]Role, error) {
	if err := pg.CheckCatalog(ctx, d.pool); err != nil {
		return nil, err
	}
	return access.Roles(ctx, d.pool)
}

// Audit returns up to limit entries of the audit log, newest first. Unless before is zero, their ids are below it.
func (d *Database) Audit(ctx context.Context, before int64, limit int) ([]AuditEntry, error) {
	if err := pg.CheckCatalog(ctx, d.pool); err != nil {
		return nil, err
	}
	return audit.List(ctx, d.pool, cmp.Or(before, math.MaxInt64), limit)
}
