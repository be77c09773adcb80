package synthetic

import "github.com/cindex-project/cindex/runtime/internal/ingest/ledger"

const (
	maxCoupons   = 12
	faucetReward = 1425 * coin / 100
)

// coupon is a reward that its holder has yet to collect.
type coupon struct {
	contract
	worth amount
}

var couponKinds = map[ledger.Name]struct{ inputTag, expiry string }{
	appCouponTemplate:  {"InputAppRewardCoupon", "AppRewardCoupon_DsoExpire"},
	userCouponTemplate: {"InputValidatorRewardCoupon", "ValidatorRewardCoupon_DsoExpire"},
	livenessTemplate:   {"InputValidatorLivenessActivityRecord", "ValidatorLivenessActivityRecord_DsoExpire"},
}

func (g *Generator) issue(holder string, template ledger.Name, payload object, worth amount) contract {
	payload["dso"], payload["round"] = dso, round(g.roundNumber())
	c := g.create(template, payload, nil, []string{holder})
	if len(g.coupons[holder]) < maxCoupons {
		g.coupons[holder] = append(g.coupons[holder], coupon{c, worth})
	}
	return c
}

// A coupon's amount measures activity. It is worth that times an issuance rate.
func (g *Generator) issueAppCoupon(activity amount) {
	provider, featured, worth := validatorOf(g.actor), g.oneIn(4), activity*3/5
	if featured {
		worth = activity * 20
	}
	g.issue(provider, appCouponTemplate, object{"provider": provider, "featured": featured, "amount": activity, "beneficiary": nil}, worth)
}

func (g *Generator) issueUserCoupon(activity amount) {
	g.issue(g.actor, userCouponTemplate, object{"user": g.actor, "amount": activity}, activity/5)
}

// collectRewards is a transfer with coupons among its inputs, and no outputs.
func (g *Generator) collectRewards() {
	if g.oneIn(2) {
		g.actor = validatorOf(g.actor)
	}
	if len(g.coupons[g.actor]) == 0 || total(g.wallets[g.actor]) < minimumBalance {
		return
	}
	p := &payment{inputs: g.emptyWallet(), coupons: g.coupons[g.actor]}
	delete(g.coupons, g.actor)
	g.rulesTransfer(p)
}

// redeem consumes a payment's coupons and counts what they mint.
func (g *Generator) redeem(p *payment) {
	for _, c := range p.coupons {
		switch c.template {
		case userCouponTemplate:
			p.userRewards += c.worth
			g.leaf(c.contract, choice{name: "ValidatorRewardCoupon_ArchiveAsValidator", consuming: true},
				object{"validator": g.actor, "rightCid": contractID(digest("right "+g.actor), digest("suffix"))})
		case appCouponTemplate:
			p.appRewards += c.worth
			g.leaf(c.contract, archive, object{})
		default:
			p.faucet += c.worth
			g.leaf(c.contract, archive, object{})
		}
	}
}

func (g *Generator) expireCoupon() {
	if g.oneIn(2) {
		g.actor = validatorOf(g.actor)
	}
	held := g.coupons[g.actor]
	if len(held) == 0 {
		return
	}
	g.coupons[g.actor] = held[1:]
	g.leaf(held[0].contract, choice{name: couponKinds[held[0].template].expiry, consuming: true}, object{"closedRoundCid": g.roundContract(4)})
	g.tx.Events[0].Controllers = []string{dso}
}
