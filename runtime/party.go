package runtime

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/party"
)

// PartyRole is a PostgreSQL role that reads what some parties may see, through a schema of views.
type PartyRole struct {
	Role    string   `json:"role"`
	Schema  string   `json:"schema"`
	Parties []string `json:"parties"`
	// Observer limits it to the rows that one of its parties observes.
	Observer bool `json:"observer"`
	// Trouble says why one of its views is out of date, or is empty.
	Trouble string `json:"trouble,omitempty"`
}

// PartyRoleOptions says what AddPartyRole is to set up.
type PartyRoleOptions struct {
	Role string
	// Schema must not exist yet. When it is empty it is named after the role.
	Schema   string
	Parties  []string
	Observer bool
	// Password is for a role that has to be created. When it is empty one is generated.
	Password string
}

// AddedPartyRole is the outcome of AddPartyRole.
type AddedPartyRole struct {
	Schema string
	// Created is false if the role was there, in which case its password is unchanged.
	Created bool
	// GeneratedPassword is empty unless one was generated. It is stored nowhere.
	GeneratedPassword string
}

// AddPartyRole gives a role a schema of views for some parties, or adds parties to those that it has.
// It creates the role if need be, and refuses one whose rights reach further than the views.
func (d *Database) AddPartyRole(ctx context.Context, options PartyRoleOptions) (added AddedPartyRole, err error) {
	if err := options.check(); err != nil {
		return added, err
	}
	if err := pg.CheckCatalog(ctx, d.pool); err != nil {
		return added, err
	}
	password := cmp.Or(options.Password, rand.Text())
	err = pgx.BeginFunc(ctx, d.pool, func(tx pgx.Tx) (err error) {
		if added.Created, err = party.EnsureRole(ctx, tx, options.Role, password); err != nil {
			return err
		}
		return tx.QueryRow(ctx, "SELECT cindex_internal.add_party_role($1, nullif($2, ''), $3, $4)",
			options.Role, options.Schema, options.Parties, options.Observer).Scan(&added.Schema)
	})
	if err != nil {
		return AddedPartyRole{}, pg.Explain(err)
	}
	if added.Created && options.Password == "" {
		added.GeneratedPassword = password
	}
	return added, nil
}

func (o PartyRoleOptions) check() error {
	const longestName = 63 // PostgreSQL would cut a longer one, perhaps to another's.
	for _, name := range []string{o.Role, cmp.Or(o.Schema, o.Role)} {
		if name == "" || len(name) > longestName || strings.ContainsFunc(name, unicode.IsControl) {
			return fmt.Errorf("%q cannot name a role or a schema: give 1 to %d bytes, with no control character", name, longestName)
		}
	}
	if len(o.Parties) == 0 || slices.ContainsFunc(o.Parties, func(id string) bool { return id == "" || strings.ContainsFunc(id, unicode.IsControl) }) {
		return errors.New("a party is missing, is empty or holds a control character: give each one's full id")
	}
	return nil
}

// PartyRoles lists the roles that read as parties, by name.
func (d *Database) PartyRoles(ctx context.Context) ([]PartyRole, error) {
	if err := pg.CheckCatalog(ctx, d.pool); err != nil {
		return nil, err
	}
	// CollectRows reports the error.
	rows, _ := d.pool.Query(ctx, "SELECT role_name, schema_name, parties, observer, coalesce(trouble, '') FROM cindex_internal.party_roles ORDER BY 1")
	roles, err := pgx.CollectRows(rows, pgx.RowToStructByPos[PartyRole])
	return roles, pg.Explain(err)
}

// RemovePartyRole drops a role's schema, and whatever was built on its views. The
// PostgreSQL role stays, since other databases of the cluster may use it.
func (d *Database) RemovePartyRole(ctx context.Context, role string) error {
	return d.operate(ctx, nil, "SELECT cindex_internal.remove_party_role($1)", role)
}
