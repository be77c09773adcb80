package refresh_test

import "testing"

func TestAPartyCannotTakeOurLocks(t *testing.T) {
	p := refreshed(t, pays("", paid))
	bob := p.PartyRole(false, "bob")
	bob.Exec("SELECT pg_advisory_lock(1667853924, n) FROM generate_series(1, 2) AS n")
	for _, relation := range []string{"catalog", "builder"} {
		mentions(t, bob.TryExec("BEGIN; LOCK TABLE cindex_internal."+relation), "permission denied")
		bob.Exec("ROLLBACK")
	}
	apply(p, pays("", offsetLine+paid))
	swapped(t, p, "pays")
	p.Expect("SELECT note FROM cindex.pays ORDER BY 1", "20", "30", "40", "50")
}
