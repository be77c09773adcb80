package synthetic

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

const (
	amuletTemplate      ledger.Name = "splice-amulet:Splice.Amulet:Amulet"
	lockedTemplate      ledger.Name = "splice-amulet:Splice.Amulet:LockedAmulet"
	appCouponTemplate   ledger.Name = "splice-amulet:Splice.Amulet:AppRewardCoupon"
	userCouponTemplate  ledger.Name = "splice-amulet:Splice.Amulet:ValidatorRewardCoupon"
	rulesTemplate       ledger.Name = "splice-amulet:Splice.AmuletRules:AmuletRules"
	preapprovalTemplate ledger.Name = "splice-amulet:Splice.AmuletRules:TransferPreapproval"
	factoryTemplate     ledger.Name = "splice-amulet:Splice.ExternalPartyAmuletRules:ExternalPartyAmuletRules"
	eventLogTemplate    ledger.Name = "splice-amulet:Splice.AmuletEventLog:AmuletEventLog"
	offerTemplate       ledger.Name = "splice-amulet:Splice.AmuletTransferInstruction:AmuletTransferInstruction"
	allocationTemplate  ledger.Name = "splice-amulet:Splice.AmuletAllocation:AmuletAllocation"
	trafficTemplate     ledger.Name = "splice-amulet:Splice.DecentralizedSynchronizer:MemberTraffic"
	licenceTemplate     ledger.Name = "splice-amulet:Splice.ValidatorLicense:ValidatorLicense"
	livenessTemplate    ledger.Name = "splice-amulet:Splice.ValidatorLicense:ValidatorLivenessActivityRecord"
	ansRulesTemplate    ledger.Name = "splice-amulet-name-service:Splice.Ans:AnsRules"
	ansContextTemplate  ledger.Name = "splice-amulet-name-service:Splice.Ans:AnsEntryContext"
	ansEntryTemplate    ledger.Name = "splice-amulet-name-service:Splice.Ans:AnsEntry"

	holdingV1           ledger.Name = "splice-api-token-holding-v1:Splice.Api.Token.HoldingV1:Holding"
	holdingV2           ledger.Name = "splice-api-token-holding-v2:Splice.Api.Token.HoldingV2:Holding"
	transferFactory     ledger.Name = "splice-api-token-transfer-instruction-v1:Splice.Api.Token.TransferInstructionV1:TransferFactory"
	transferInstruction ledger.Name = "splice-api-token-transfer-instruction-v1:Splice.Api.Token.TransferInstructionV1:TransferInstruction"
	allocationFactory   ledger.Name = "splice-api-token-allocation-instruction-v1:Splice.Api.Token.AllocationInstructionV1:AllocationFactory"
	allocationV1        ledger.Name = "splice-api-token-allocation-v1:Splice.Api.Token.AllocationV1:Allocation"
	eventLog            ledger.Name = "splice-api-token-transfer-events-v2:Splice.Api.Token.TransferEventsV2:EventLog"

	metaPrefix       = "splice.lfdecentralizedtrust.org/"
	amuletMetaPrefix = "amulet." + metaPrefix
)

// release is a version of the Splice packages. Both are in use all along.
type release struct{ version, ansVersion string }

var (
	// The legacy release charges fees and issues coupons. The current one has
	// no fees, adds the V2 view, and reports transfers through EventLog.
	legacy   = &release{"0.1.13", "0.1.14"}
	current  = &release{"0.1.22", "0.1.23"}
	releases = []*release{legacy, current}
)

func (r *release) versionOf(template ledger.Name) string {
	if template.Package() == ansEntryTemplate.Package() {
		return r.ansVersion
	}
	return r.version
}

// The parties are the same for every seed. Only the local ones are hosted on
// the participant, so contracts of the others are merely witnessed.
var (
	dso          = party("DSO")
	validators   = parties("validator-1 validator-2 validator-3 validator-4")
	users        = parties("alice bob carol dave erin frank grace heidi ivan judy ken lena mia noah olga pete quinn rosa sam tara")
	localParties = slices.Concat(validators, users)
	allParties   = slices.Concat(localParties, parties("exchange-1 exchange-2 custodian-1 custodian-2 merchant-1 merchant-2 fund-1 fund-2"))

	synchronizer = party("global-domain")
	instrument   = object{"admin": dso, "id": "Amulet"}

	// Only the DSO is a stakeholder of these, so their creates are never seen.
	amuletRules = unseen(rulesTemplate)
	factory     = unseen(factoryTemplate)
	ansRules    = unseen(ansRulesTemplate)
)

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte("synthetic "+text))) }

func party(hint string) string { return hint + "::1220" + digest(hint) }

func parties(hints string) (ids []string) {
	for hint := range strings.FieldsSeq(hints) {
		ids = append(ids, party(hint))
	}
	return ids
}

func hintOf(party string) string {
	hint, _, _ := strings.Cut(party, "::")
	return hint
}

func isLocal(party string) bool { return slices.Contains(localParties, party) }

// validatorOf is the operator that hosts a local party. An operator hosts itself.
func validatorOf(party string) string {
	return validators[slices.Index(localParties, party)%len(validators)]
}

func contractID(discriminator, suffix string) string {
	return "00" + discriminator + "ca101220" + suffix
}

func unseen(template ledger.Name) contract {
	return contract{contractID(digest(string(template)), digest("suffix")), template}
}
