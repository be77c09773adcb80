  -- One that a reader at a position may or may not have been given.
  AND c.logged_at >= $5
  AND (c.reason IS NOT NULL AND c.stage = 2 AND c."offset" >= $5 OR (c.mark_offset, c.mark_node, c.mark_stage, c.contract_id, c.ordinal) <= ($5, $6::integer, $7::integer, $8::text, $9::integer))
LIMIT 1
