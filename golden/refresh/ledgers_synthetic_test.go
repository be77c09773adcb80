package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// The demo shows the examples on the synthetic ledger, so each must find rows there.
func TestSyntheticLedger(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	_, err := runtime.IngestSynthetic(t.Context(), p.Store(), runtime.SyntheticOptions{Seed: 1, Transactions: 600})
	must(t, err)
	p.Params["MY_PARTY"] = p.Owner.Value("SELECT min(payload ->> 'owner') FROM active($1)", holding)
	p.Params["MY_VALIDATOR"] = p.Owner.Value("SELECT min(argument ->> 'memberId') FROM exercises($1)", amuletRules+":AmuletRules_BuyMemberTraffic")
	p.WriteExamples()
	p.Install()
	p.Refresh()

	p.Expect("SELECT name, state, documents, message FROM cindex._status WHERE state <> 'live' OR documents = 0 OR lag + rejected + fallback_records > 0")
	p.Expect("SELECT trim_scale(sum(burned)) FROM cindex.fees_burned", p.Owner.Value(
		"SELECT trim_scale(sum((result #>> ARRAY['meta', 'values', $1])::numeric)) FROM exercises() WHERE (exercise_event_id).node_id = 0", splicePrefix+"burned"))
	p.Expect("SELECT count(*), sum(amount) FROM cindex.holdings WHERE _archived_at_offset IS NULL AND NOT _divulged_only",
		p.Owner.Value("SELECT count(*), sum((payload ->> 'amount')::numeric) FROM active($1)", holding))
}
