-- The examples' parameters: the last party to have bought traffic, and its node.
SELECT jsonb_build_object('MY_PARTY', argument -> 'provider', 'MY_VALIDATOR', argument -> 'memberId')
FROM exercises('splice-amulet:Splice.AmuletRules:AmuletRules:AmuletRules_BuyMemberTraffic')
ORDER BY exercised_at_offset DESC
LIMIT 1
