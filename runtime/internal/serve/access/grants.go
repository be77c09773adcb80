package access

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/catalog/audit"
	"github.com/cindex-project/cindex/runtime/internal/pg"
)

const (
	maxNameBytes        = 255
	foreignKeyViolation = "23503"
	restrictViolation   = "23001"
	uniqueViolation     = "23505"
)

// Grants changes organisations and roles. Each change commits whole, together with its entries in the audit log.
// Servers apply it from their next request.
type Grants struct{ pool *pgxpool.Pool }

// NewGrants returns the organisations and roles of pool's database.
func NewGrants(pool *pgxpool.Pool) Grants { return Grants{pool} }

// edit is the transaction of one change.
type edit struct {
	tx    pgx.Tx
	actor string
}

func (g Grants) change(ctx context.Context, do func(edit) error) error {
	if err := pg.CheckCatalog(ctx, g.pool); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, g.pool, func(tx pgx.Tx) error { return do(edit{tx, audit.SQLActor(g.pool)}) })
}

// CreateOrganisation does nothing if it exists.
func (g Grants) CreateOrganisation(ctx context.Context, name string) error {
	return g.change(ctx, func(e edit) error {
		if err := checkName(name); err != nil {
			return err
		}
		_, err := e.apply(ctx, audit.Entry{Action: "created", Target: "organisation " + name},
			"INSERT INTO cindex_internal.organisations VALUES ($1) ON CONFLICT DO NOTHING", name)
		return err
	})
}

// DropOrganisation refuses one that still has roles.
func (g Grants) DropOrganisation(ctx context.Context, name string) error {
	return g.change(ctx, func(e edit) error {
		changed, err := e.apply(ctx, audit.Entry{Action: "dropped", Target: "organisation " + name}, "DELETE FROM cindex_internal.organisations WHERE name = $1", name)
		switch code := pg.Code(err); {
		case code == foreignKeyViolation || code == restrictViolation:
			return fmt.Errorf("organisation %q still has roles: drop them first", name)
		case err == nil && !changed:
			return fmt.Errorf("unknown organisation %q: `cindex org list` lists them", name)
		}
		return err
	})
}

// CreateRole creates a role with its parties and users.
func (g Grants) CreateRole(ctx context.Context, role Role) error {
	return g.change(ctx, func(e edit) error {
		if err := checkName(role.Name); err != nil {
			return err
		}
		if !slices.Contains([]string{"reader", "auditor", "operator"}, role.Kind) {
			return fmt.Errorf("a role's kind is reader, auditor or operator, not %q", role.Kind)
		}
		_, err := e.apply(ctx, audit.Entry{Action: "created", Target: "role " + role.Name, Detail: role.Kind + " of " + role.Organisation},
			"INSERT INTO cindex_internal.roles VALUES ($1, $2, $3)", role.Name, role.Organisation, role.Kind)
		switch code := pg.Code(err); {
		case code == foreignKeyViolation:
			return fmt.Errorf("unknown organisation %q: create it with `cindex org create`", role.Organisation)
		case code == uniqueViolation:
			return fmt.Errorf("role %q exists: change it with `cindex role grant`", role.Name)
		case err != nil:
			return err
		}
		return e.grant(ctx, role.Name, role.Parties, role.Users)
	})
}

// DropRole takes the role from all its users.
func (g Grants) DropRole(ctx context.Context, name string) error {
	return g.change(ctx, func(e edit) error {
		changed, err := e.apply(ctx, audit.Entry{Action: "dropped", Target: "role " + name}, "DELETE FROM cindex_internal.roles WHERE name = $1", name)
		if err == nil && !changed {
			return unknownRole(name)
		}
		return err
	})
}

// Grant adds parties and users to a role, passing over those that it has.
func (g Grants) Grant(ctx context.Context, role string, parties, users []string) error {
	return g.change(ctx, func(e edit) error { return e.grant(ctx, role, parties, users) })
}

func (e edit) grant(ctx context.Context, role string, parties, users []string) error {
	var kind string
	err := e.tx.QueryRow(ctx, "SELECT kind FROM cindex_internal.roles WHERE name = $1 FOR KEY SHARE", role).Scan(&kind)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return unknownRole(role)
	case err != nil:
		return err
	case kind == "operator" && len(parties) > 0:
		return errors.New("an operator role has no parties: give its users a reader role too")
	}
	return eachMember(parties, users, func(kind, name string) error {
		_, err := e.apply(ctx, audit.Entry{Action: "granted", Target: "role " + role, Detail: kind + " " + name},
			"INSERT INTO cindex_internal.role_members VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", role, kind, name)
		return err
	})
}

// Revoke fails on a party or user that the role lacks, so that a misspelling cannot pass for a revocation.
func (g Grants) Revoke(ctx context.Context, role string, parties, users []string) error {
	return g.change(ctx, func(e edit) error {
		return eachMember(parties, users, func(kind, name string) error {
			changed, err := e.apply(ctx, audit.Entry{Action: "revoked", Target: "role " + role, Detail: kind + " " + name},
				"DELETE FROM cindex_internal.role_members WHERE (role, kind, name) = ($1, $2, $3)", role, kind, name)
			if err == nil && !changed {
				return fmt.Errorf("role %q has no %s %q, so nothing was revoked: see `cindex role list`", role, kind, name)
			}
			return err
		})
	})
}

func (e edit) apply(ctx context.Context, entry audit.Entry, sql string, args ...any) (changed bool, err error) {
	tag, err := e.tx.Exec(ctx, sql, args...)
	if err != nil || tag.RowsAffected() == 0 {
		return false, err
	}
	entry.Actor = e.actor
	return true, audit.Record(ctx, e.tx, entry)
}

func eachMember(parties, users []string, do func(kind, name string) error) error {
	for i, name := range slices.Concat(parties, users) {
		kind := "user"
		if i < len(parties) {
			kind = "party"
		}
		if err := checkName(name); err != nil {
			return err
		}
		if err := do(kind, name); err != nil {
			return err
		}
	}
	return nil
}

func checkName(name string) error {
	if name == "" || len(name) > maxNameBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%.100q cannot be a name: it needs 1 to %d bytes of UTF-8, with no line end or other control character", name, maxNameBytes)
	}
	return nil
}

func unknownRole(name string) error {
	return fmt.Errorf("unknown role %q: `cindex role list` lists them", name)
}
