package party

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/xdg-go/scram"

	"github.com/cindex-project/cindex/runtime/internal/pg"
)

const (
	insufficientPrivilege = "42501"
	// scramIterations is what PostgreSQL itself uses.
	scramIterations = 4096
)

// ensureRole creates a role that can log in, unless there is one of that name, which it leaves as it is.
func ensureRole(ctx context.Context, tx pgx.Tx, name, password string) (created bool, err error) {
	var exists bool
	if err := tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_roles WHERE rolname = $1)", name).Scan(&exists); err != nil || exists {
		return false, err
	}
	secret, err := verifier(password, rand.Text())
	if err != nil {
		return false, err
	}
	role := pgx.Identifier{name}.Sanitize()
	_, err = tx.Exec(ctx, "CREATE ROLE "+role+" LOGIN PASSWORD '"+secret+"'")
	if pg.Code(err) == insufficientPrivilege {
		return false, fmt.Errorf("role %s does not exist, and cindex's role may not create it. Have an administrator run this in psql, then try again:\n"+
			"  CREATE ROLE %[1]s LOGIN;\n  \\password %[1]s\n  GRANT CONNECT ON DATABASE %s TO %[1]s;",
			role, pgx.Identifier{tx.Conn().Config().Database}.Sanitize())
	}
	return err == nil, err
}

// verifier returns a password as PostgreSQL stores it for SCRAM-SHA-256, so that no log of statements can hold the password itself.
func verifier(password, salt string) (string, error) {
	// Clients normalise anything else before they hash it, and not all in the same way.
	if strings.ContainsFunc(password, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", errors.New("the password must be printable ASCII: check it for a line end")
	}
	client, err := scram.SHA256.NewClientUnprepped("", password, "")
	if err != nil {
		return "", err
	}
	keys, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: salt, Iters: scramIterations})
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", scramIterations, encode([]byte(salt)), encode(keys.StoredKey), encode(keys.ServerKey)), err
}
