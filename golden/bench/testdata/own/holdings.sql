CREATE TABLE own.holdings AS
SELECT contract_id AS _contract_id, created_at_offset AS _created_at_offset, created_effective_at AS _created_effective_at, archived_at_offset AS _archived_at_offset,
  payload ->> 'owner' AS owner, payload #>> '{instrumentId,admin}' AS admin, payload #>> '{instrumentId,id}' AS instrument, (payload ->> 'amount')::numeric AS amount,
  CASE WHEN payload ->> 'lock' IS NOT NULL THEN coalesce(payload #>> '{lock,expiresAt}', '9999-12-31T23:59:59.999999Z')::timestamptz END AS locked_until,
  (payload #>> '{lock,expiresAfter,microseconds}')::bigint AS locked_for
FROM creates('splice-api-token-holding-v1:Splice.Api.Token.HoldingV1:Holding');
ALTER TABLE own.holdings ADD PRIMARY KEY (_contract_id);
CREATE INDEX ON own.holdings (owner, amount);
CREATE INDEX ON own.holdings (_created_at_offset);
CREATE INDEX ON own.holdings (_created_effective_at);
ANALYZE own.holdings;
