package harness

import "net/url"

// Replica starts a streaming replica of the whole cluster, which cancels at once any read that
// holds up replay. It returns sessions on its copy of the database: cindex's role and the superuser.
func (p *Project) Replica() (role, admin *Session) {
	p.t.Helper()
	replica, err := cluster.StartReplica(p.t.Context(), map[string]string{"max_standby_streaming_delay": "0"})
	must(p.t, err)
	p.t.Cleanup(func() { must(p.t, replica.Close()) })
	there, err := url.Parse(replica.URL())
	must(p.t, err)
	moved := func(s *Session) *Session {
		address, err := url.Parse(s.URL)
		must(p.t, err)
		address.Host = there.Host
		return &Session{t: p.t, URL: address.String()}
	}
	return moved(p.Session), moved(p.Admin)
}
