package synthetic

import "maps"

// licence is a validator's current ValidatorLicense.
type licence struct {
	contract
	payload object
}

// maintainLicence grants a validator its licence, or replaces the one it has.
func (g *Generator) maintainLicence() {
	g.actor = validatorOf(g.actor)
	old, granted := g.licences[g.actor]
	if !granted {
		g.grant(object{
			"validator": g.actor, "sponsor": party("sv-1"), "dso": dso, "faucetState": nil, "metadata": g.licenceMetadata(),
		})
		return
	}
	next := maps.Clone(old.payload)
	action := pick(g, []string{"RecordValidatorLivenessActivity", "RecordValidatorLivenessActivity", "ReportActive", "UpdateMetadata"})
	g.exercise(old.contract, choice{name: "ValidatorLicense_" + action, consuming: true}, func() (object, object) {
		argument, result := object{}, object{}
		switch action {
		case "UpdateMetadata":
			metadata := g.licenceMetadata()
			next["metadata"] = metadata
			argument = object{"version": metadata["version"], "contactPoint": metadata["contactPoint"]}
		case "RecordValidatorLivenessActivity":
			next["faucetState"] = g.faucetState(old.payload["faucetState"])
			argument["openRoundCid"] = g.roundContract(0)
			result["couponCid"] = g.issue(g.actor, livenessTemplate, object{"validator": g.actor}, faucetReward).id
		}
		result["licenseCid"] = g.grant(next).id
		return argument, result
	})
}

func (g *Generator) grant(payload object) contract {
	payload["lastActiveAt"] = g.after(0)
	c := g.create(licenceTemplate, payload, nil, []string{g.actor})
	g.licences[g.actor] = licence{c, payload}
	return c
}

func (g *Generator) licenceMetadata() object {
	return object{
		"lastUpdatedAt": g.after(0), "version": "0.7." + integer(g.random.Int64N(5)), "contactPoint": hintOf(g.actor) + "@example.com",
	}
}

func (g *Generator) faucetState(previous any) object {
	state := object{"firstReceivedFor": round(g.roundNumber()), "numCouponsMissed": "0"}
	if earlier, ok := previous.(object); ok {
		maps.Copy(state, earlier)
	}
	state["lastReceivedFor"] = round(g.roundNumber())
	return state
}
