package upgrade_test

import "testing"

func TestUpgradeGivesEveryTableAReplicaIdentity(t *testing.T) {
	eachCase(t, "*/diverged", func(s *site, transcript []step) {
		s.PublishAllTables()
		s.replay(transcript)
		s.ExpectReplicaIdentities()
	})
}
