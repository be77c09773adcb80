CREATE TABLE own.legs AS
SELECT exercised_at_offset AS _offset, (exercise_event_id).node_id AS _node_id, (n - 1)::integer AS _item, exercised_effective_at AS _effective_at,
  argument #>> '{account,owner}' AS owner, leg ->> 'side' AS side, leg #>> '{otherside,owner}' AS other, (leg ->> 'amount')::numeric AS amount,
  leg #>> '{meta,values,splice.lfdecentralizedtrust.org/reason}' AS memo
FROM exercises('splice-api-token-transfer-events-v2:Splice.Api.Token.TransferEventsV2:EventLog:EventLog_HoldingsChange'),
  jsonb_array_elements(argument -> 'transferLegSides') WITH ORDINALITY AS legs (leg, n);
ALTER TABLE own.legs ADD PRIMARY KEY (_offset, _node_id, _item);
CREATE INDEX ON own.legs (owner, _offset);
CREATE INDEX ON own.legs (memo);
CREATE INDEX ON own.legs (_effective_at);
ANALYZE own.legs;
