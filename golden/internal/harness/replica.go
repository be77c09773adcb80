package harness

import (
	"net/url"

	"github.com/cindex-project/cindex/golden/pgtest"
)

// Replica starts a streaming replica of the whole cluster, which cancels at once any read that
// holds up replay. It returns sessions on its copy of the database: cindex's role and the superuser.
func (p *Project) Replica() (role, admin *Session) {
	p.t.Helper()
	host := pgtest.Replica(p.t, map[string]string{"max_standby_streaming_delay": "0"})
	moved := func(s *Session) *Session {
		address, err := url.Parse(s.URL)
		must(p.t, err)
		address.Host = host
		return &Session{t: p.t, URL: address.String()}
	}
	return moved(p.Session), moved(p.Admin)
}
