CREATE TABLE own.wide AS
SELECT exercised_at_offset AS _offset, (exercise_event_id).node_id AS _node_id, exercised_effective_at AS at,
  argument #>> '{transfer,sender}' AS sender, argument #>> '{transfer,provider}' AS provider, (result #>> '{round,number}')::bigint AS round,
  (result #>> '{summary,inputAmuletAmount}')::numeric AS input_amount, (result #>> '{summary,inputAppRewardAmount}')::numeric AS app_rewards,
  (result #>> '{summary,holdingFees}')::numeric AS holding_fees, (result #>> '{summary,senderChangeAmount}')::numeric AS change,
  (result #>> '{summary,amuletPrice}')::numeric AS price, coalesce(argument #>> '{transfer,outputs,0,amount}', '0')::numeric AS first_amount
FROM exercises('splice-amulet:Splice.AmuletRules:AmuletRules:AmuletRules_Transfer');
ALTER TABLE own.wide ADD PRIMARY KEY (_offset, _node_id);
CREATE INDEX ON own.wide (sender, _offset);
CREATE INDEX ON own.wide (provider, _offset);
CREATE INDEX ON own.wide (at);
ANALYZE own.wide;
