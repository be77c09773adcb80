package harness

import (
	"fmt"
	"net/url"
	"os"
	"sync/atomic"

	"github.com/cindex-project/cindex/runtime"
)

var roles atomic.Int64

// RoleName returns a name that no role has. Roles are shared by the whole cluster, which may be kept between runs.
func RoleName() string { return fmt.Sprintf("reader_%d_%d", os.Getpid(), roles.Add(1)) }

// Login returns a session of any role in the project's database.
func (p *Project) Login(role, password string) *Session {
	p.t.Helper()
	address, err := url.Parse(p.URL)
	must(p.t, err)
	address.User = url.UserPassword(role, password)
	return &Session{t: p.t, URL: address.String()}
}

// PartyRole has the administrator create a role, gives it views for some parties, and logs in as it.
func (p *Project) PartyRole(observer bool, parties ...string) *Session {
	p.t.Helper()
	role := RoleName()
	p.Admin.Exec(fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%[1]s'; GRANT CONNECT, TEMPORARY ON DATABASE %s TO %[1]s", role, p.name))
	_, err := p.Database().AddPartyRole(p.t.Context(), runtime.PartyRoleOptions{Role: role, Parties: parties, Observer: observer})
	must(p.t, err)
	return p.Login(role, role)
}
