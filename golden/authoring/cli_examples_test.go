package authoring_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// spendings are the exercises that spend CC, read straight from PQS.
const spendings = `(
	SELECT coalesce(argument #>> '{transfer,sender}', argument ->> 'provider', controllers[1]) AS party, exercised_effective_at AS at,
		choice, argument, result, coalesce(result -> 'transferResult', result) AS outcome
	FROM exercises()
	WHERE choice IN ('AmuletRules_Transfer', 'AmuletRules_BuyMemberTraffic', 'AmuletRules_CreateTransferPreapproval', 'TransferPreapproval_Renew')
) AS spendings`

// fromPQS gives each example rollup as a sum that shares nothing with its filter.
var fromPQS = map[string]string{
	"balances": `SELECT payload ->> 'owner', payload #>> '{instrumentId,admin}', payload #>> '{instrumentId,id}', sum((payload ->> 'amount')::numeric), count(*)
		FROM active('splice-api-token-holding-v1:Splice.Api.Token.HoldingV1:Holding') GROUP BY 1, 2, 3`,
	"top_holders": `SELECT payload ->> 'owner', sum((payload ->> 'amount')::numeric), max((payload ->> 'amount')::numeric), count(*)
		FROM active('splice-api-token-holding-v1:Splice.Api.Token.HoldingV1:Holding') GROUP BY 1`,
	"fees_per_hour": `SELECT party, date_trunc('hour', at, 'UTC'), sum(burned) FROM ` + spendings + `,
		coalesce((result #>> '{meta,values,splice.lfdecentralizedtrust.org/burned}')::numeric, 0) AS burned WHERE burned > 0 GROUP BY 1, 2`,
	"rewards_per_round": `SELECT party, (outcome #>> '{round,number}')::bigint, sum(app + validator + sv), sum(app), sum(validator), sum(sv), 0, 0
		FROM ` + spendings + `, LATERAL (SELECT (outcome #>> '{summary,inputAppRewardAmount}')::numeric,
			(outcome #>> '{summary,inputValidatorRewardAmount}')::numeric, (outcome #>> '{summary,inputSvRewardAmount}')::numeric) AS r (app, validator, sv)
		WHERE app + validator + sv > 0 GROUP BY 1, 2`,
	"traffic_per_member": `SELECT argument ->> 'memberId', sum((argument ->> 'trafficAmount')::numeric), sum((result ->> 'amuletPaid')::numeric), count(*)
		FROM ` + spendings + ` WHERE choice = 'AmuletRules_BuyMemberTraffic' GROUP BY 1`,
}

func TestTheExamplesRollupsEqualSumsOverPQS(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.WriteExamples()
	p.Install()
	explained := p.TryRun("explain", "filters/holdings.toml")
	expectOutcome(t, explained, 0, "  index on owner, amount\n", "")
	expectOutcome(t, explained, 0, "  rollup balances\n", "")
	for range 2 { // A backfill, then changes to groups that exist.
		p.Run("ingest", "synthetic", "--transactions", "200", "--pqs-url", p.Owner.URL, "--pqs-schema", harness.Schema)
		p.Run("refresh")
	}
	p.Admin.Exec("SET search_path = " + harness.Schema)
	for rollup, sums := range fromPQS {
		stored := "TABLE cindex." + rollup
		p.Admin.Expect("SELECT count(*) > 1 FROM cindex."+rollup, "t")
		p.Admin.Expect("SELECT '" + rollup + "', * FROM ((" + stored + " EXCEPT ALL " + sums + ") UNION ALL (" + sums + " EXCEPT ALL " + stored + ")) AS differing")
	}
	page := p.Serve().Query("ans_operations", `{"filter": {"operation": "register"}, "include": ["steps"], "limit": 1}`)
	if len(page.Documents) != 1 {
		t.Fatalf("no name was registered: %+v", page)
	}
	if steps, _ := page.Documents[0]["steps"].([]any); len(steps) < 2 {
		t.Errorf("a registration lacks its request: %v", page.Documents[0])
	}
}
