package upgrade_test

import "testing"

// The release joined two amounts as text, and took every Int64 to be greater than every number.
func TestMiscalculatedIndexesAreStoppedAndRebuilt(t *testing.T) {
	eachCase(t, "1/miscalculated", func(s *site, _ []step) {
		s.Expect("SELECT plus FROM cindex.added ORDER BY _offset", `"7.5025"`, `"14.250000000025"`, `"21.525"`)
		s.Expect("SELECT count(*) FROM cindex.ordered WHERE late", "3")

		s.migrate("", nil)
		for _, name := range []string{"added", "added_in_version_1", "ordered"} {
			if err := s.Strict().TryExec("SELECT FROM cindex." + name); err == nil {
				s.t.Errorf("%s serves its wrong values as current", name)
			}
		}
		s.Strict().Expect("SELECT count(*) FROM cindex.minted", "4")

		s.succeed("refresh", "added", "added_in_version_1")
		for _, name := range []string{"added", "added_in_version_1"} {
			s.Strict().Expect("SELECT plus, pg_typeof(plus) FROM cindex."+name+" ORDER BY _offset", "32.50|numeric", "39.2500000000|numeric", "46.5|numeric")
		}
		// Every record now fails, and an empty version waits for the operator.
		s.start("refresh").Wait()
		s.succeed("promote", "ordered")
		s.succeed("refresh")
		s.Strict().Expect("SELECT count(*), (SELECT rejected > 0 FROM cindex._status WHERE name = 'ordered') FROM cindex.ordered", "0|t")
		s.succeed("verify")
	})
}
