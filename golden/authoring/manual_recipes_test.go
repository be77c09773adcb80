package authoring_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// everyHolding reads PQS alone. Those of other participants' parties are only divulged, and PQS never sees them spent.
const everyHolding = `(
	SELECT payload ->> 'owner' AS owner, payload #>> '{instrumentId,admin}' AS admin, payload #>> '{instrumentId,id}' AS instrument,
		(payload ->> 'amount')::numeric AS amount, created_effective_at AS made, archived_effective_at AS spent,
		payload ->> 'lock' IS NOT NULL AND coalesce((payload #>> '{lock,expiresAt}')::timestamptz > now(), true) AS locked
	FROM creates('splice-api-token-holding-v1:Splice.Api.Token.HoldingV1:Holding') WHERE NOT divulged_only
) AS holdings`

// A ledgerAnswer answers a recipe's question from PQS, and shares nothing with the filters.
type ledgerAnswer struct {
	// columns are those of the recipe that sql gives.
	columns, sql string
	// limited is set if the recipe shows only some of the rows.
	limited bool
}

var ledgerAnswers = map[string]ledgerAnswer{
	"What is each party's balance?": {columns: "*", sql: `SELECT owner, admin, instrument, sum(amount) FROM ` + everyHolding + ` WHERE spent IS NULL GROUP BY 1, 2, 3`},
	"How much of it is locked?": {columns: "*", sql: `SELECT owner, admin, instrument, coalesce(sum(amount) FILTER (WHERE locked), 0), sum(amount)
		FROM ` + everyHolding + ` WHERE spent IS NULL GROUP BY 1, 2, 3`},
	"What was the balance an hour ago?": {columns: "*", sql: `SELECT owner, admin, instrument, coalesce(sum(amount) FILTER (WHERE (spent <= now() - interval '1 hour') IS NOT TRUE), 0)
		FROM ` + everyHolding + ` WHERE made <= now() - interval '1 hour' GROUP BY 1, 2, 3`},
	"How much CC did I burn in fees in the last hour?": {columns: "*", sql: `SELECT party, sum(burned) FROM ` + spendings + `,
		coalesce((result #>> '{meta,values,splice.lfdecentralizedtrust.org/burned}')::numeric, 0) AS burned WHERE burned > 0 AND at > now() - interval '1 hour' GROUP BY 1`},
	"What did traffic cost?": {columns: "member, bytes, cc", sql: `SELECT member, bytes, cc FROM (` + fromPQS["traffic_per_member"] + `) AS t (member, bytes, cc)`},
	"What rewards did I collect?": {columns: "*", sql: `SELECT party, round, minted, app, validator, sv
		FROM (` + fromPQS["rewards_per_round"] + `) AS r (party, round, minted, app, validator, sv, faucet, other)`},
	"Which coupons are still to collect?": {columns: "beneficiary, coupons, oldest_round", sql: `
		SELECT coalesce(payload ->> 'beneficiary', payload ->> 'provider', payload ->> 'user', payload ->> 'validator'), count(*), min((payload #>> '{round,number}')::bigint)
		FROM active() WHERE template_fqn ~ 'RewardCoupon$|LivenessActivityRecord$' GROUP BY 1, template_fqn`},
	"Who paid whom?": {columns: "at, sender, instrument, change", limited: true, sql: `SELECT at, owner, instrument, sum(change) FROM ` + everyHolding + `,
		LATERAL (VALUES (made, amount), (spent, -amount)) AS moves (at, change) GROUP BY 1, 2, 3`},
	"Which transfers are still waiting?": {columns: "*", sql: `SELECT party, direction, other, (transfer ->> 'amount')::numeric, (transfer ->> 'executeBefore')::timestamptz
		FROM active('splice-api-token-transfer-instruction-v1:Splice.Api.Token.TransferInstructionV1:TransferInstruction'), jsonb_extract_path(payload, 'transfer') AS transfer,
		LATERAL (VALUES (transfer ->> 'sender', 'out', transfer ->> 'receiver'), (transfer ->> 'receiver', 'in', transfer ->> 'sender')) AS sides (party, direction, other)
		WHERE party = ANY (witnesses)`},
	"Is my validator active?": {columns: "*", sql: `SELECT payload ->> 'validator', payload #>> '{metadata,version}', (payload ->> 'lastActiveAt')::timestamptz
		FROM active('splice-amulet:Splice.ValidatorLicense:ValidatorLicense')`},
	"How do I credit deposits?": {columns: "at, party, admin, instrument, amount", limited: true, sql: `SELECT made, owner, admin, instrument, amount FROM ` + everyHolding},
}

var recipe = regexp.MustCompile(`(?m)^## (.*\?)\n(?:(?:[^#\n].*)?\n)*`)

func TestRecipesAgreeWithTheLedger(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.WriteExamples()
	p.Run("init", "--tokens")
	p.Install()
	p.Run("ingest", "synthetic", "--transactions", "400", "--span", "3h", "--pqs-url", p.Owner.URL, "--pqs-schema", harness.Schema)
	p.Run("refresh")
	p.Admin.Exec("SET search_path = " + harness.Schema)
	server, checked := p.Serve(), 0
	for _, section := range recipe.FindAllStringSubmatch(readPage(t, "docs/examples.md"), -1) {
		for _, code := range fenced.FindAllStringSubmatch(section[0], -1) {
			if code[1] == "sh" {
				shown(t, terminal(t, p, p.Dir, strings.ReplaceAll(code[2], "http://"+usualAddress, server.URL)), `"(documents|events)":\[\{`)
				continue
			}
			answer, known := ledgerAnswers[section[1]]
			if !known {
				t.Fatalf("nothing checks the recipe %q", section[1])
			}
			checked++
			p.Admin.Expect(fmt.Sprintf(`WITH recipe AS (SELECT %s FROM (%s) AS shown), ledger AS (%s)
				SELECT 'only in the recipe', r::text FROM (TABLE recipe EXCEPT ALL TABLE ledger) AS r
				UNION ALL SELECT 'only on the ledger', r::text FROM (TABLE ledger EXCEPT ALL TABLE recipe) AS r WHERE NOT %t
				UNION ALL SELECT 'no row', '' WHERE NOT EXISTS (TABLE recipe)`, answer.columns, strings.TrimRight(code[2], ";\n"), answer.sql, answer.limited))
		}
	}
	if checked != len(ledgerAnswers) {
		t.Errorf("%d recipes were checked, of %d", checked, len(ledgerAnswers))
	}
}
