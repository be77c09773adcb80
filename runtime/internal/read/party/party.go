// Package party gives parties a way to read through SQL: a PostgreSQL role that can log in, and a schema
// of views, which the catalog's routines keep.
package party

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
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/pg"
)

// Logins is the party roles of one database.
type Logins struct{ pool *pgxpool.Pool }

// New returns those of pool's database.
func New(pool *pgxpool.Pool) Logins { return Logins{pool} }

// Role is a PostgreSQL role that reads what some parties may see, through a schema of views.
type Role struct {
	Role    string   `json:"role"`
	Schema  string   `json:"schema"`
	Parties []string `json:"parties"`
	// Observer limits it to the rows that one of its parties observes.
	Observer bool `json:"observer"`
	// All is set for a role that reads every row. It has no parties.
	All bool `json:"all"`
	// Trouble says why one of its views is out of date, or is empty.
	Trouble string `json:"trouble,omitempty"`
}

// Options says what AddPartyRole is to set up.
type Options struct {
	Role string
	// Schema must not exist yet. When it is empty it is named after the role.
	Schema   string
	Parties  []string
	Observer bool
	// All gives it every row, in place of parties.
	All bool
	// Password is for a role that has to be created. When it is empty one is generated.
	Password string
}

// Added is the outcome of AddPartyRole.
type Added struct {
	Schema string
	// Created is false if the role was there, in which case its password is unchanged.
	Created bool
	// GeneratedPassword is empty unless one was generated. It is stored nowhere.
	GeneratedPassword string
}

// AddPartyRole gives a role a schema of views for some parties, or adds parties to those that it has.
// It creates the role if need be, and refuses one whose rights reach further than the views.
func (l Logins) AddPartyRole(ctx context.Context, options Options) (added Added, err error) {
	if err := options.check(); err != nil {
		return added, err
	}
	if err := pg.CheckCatalog(ctx, l.pool); err != nil {
		return added, err
	}
	password := cmp.Or(options.Password, rand.Text())
	err = pgx.BeginFunc(ctx, l.pool, func(tx pgx.Tx) (err error) {
		if added.Created, err = ensureRole(ctx, tx, options.Role, password); err != nil {
			return err
		}
		return tx.QueryRow(ctx, "SELECT cindex_internal.add_party_role($1, nullif($2, ''), $3, $4, $5)",
			options.Role, options.Schema, options.Parties, options.Observer, options.All).Scan(&added.Schema)
	})
	if err != nil {
		return Added{}, pg.Explain(err)
	}
	if added.Created && options.Password == "" {
		added.GeneratedPassword = password
	}
	return added, nil
}

func (o Options) check() error {
	const longestName = 63 // PostgreSQL would cut a longer one, perhaps to another's.
	for _, name := range []string{o.Role, cmp.Or(o.Schema, o.Role)} {
		if name == "" || len(name) > longestName || strings.ContainsFunc(name, unicode.IsControl) {
			return fmt.Errorf("%q cannot name a role or a schema: give 1 to %d bytes, with no control character", name, longestName)
		}
	}
	if o.All && (len(o.Parties) > 0 || o.Observer) {
		return errors.New("a role that reads everything takes no party, and is no observer")
	}
	if len(o.Parties) == 0 && !o.All || slices.ContainsFunc(o.Parties, func(id string) bool { return id == "" || strings.ContainsFunc(id, unicode.IsControl) }) {
		return errors.New("a party is missing, is empty or holds a control character: give each one's full id")
	}
	return nil
}

// PartyRoles lists the roles that read as parties, by name.
func (l Logins) PartyRoles(ctx context.Context) ([]Role, error) {
	if err := pg.CheckCatalog(ctx, l.pool); err != nil {
		return nil, err
	}
	// CollectRows reports the error.
	rows, _ := l.pool.Query(ctx, "SELECT role_name, schema_name, parties, observer, everything, coalesce(message, '') FROM cindex_internal.party_status ORDER BY 1")
	roles, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Role])
	return roles, pg.Explain(err)
}

// RemoveParties takes some parties off a role, which keeps its views. It changes nothing unless the role has them all.
func (l Logins) RemoveParties(ctx context.Context, role string, parties []string) error {
	return catalog.Call(ctx, l.pool, nil, "SELECT cindex_internal.remove_parties($1, $2)", role, parties)
}

// RemovePartyRole drops a role's schema, and whatever was built on its views. The
// PostgreSQL role stays, since other databases of the cluster may use it.
func (l Logins) RemovePartyRole(ctx context.Context, role string) error {
	return catalog.Call(ctx, l.pool, nil, "SELECT cindex_internal.remove_party_role($1)", role)
}
