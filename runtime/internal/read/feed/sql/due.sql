  -- Those after a number that concern a reader at a position, who began at an offset.
  AND c.number > $5 AND coalesce(c.news_at >= $6, true)
  AND CASE WHEN c.reason IS NOT NULL AND c.stage = 2
    THEN (c."offset", c.node_id, c.stage, c.contract_id, c.ordinal) > ($7::bigint, $8::integer, $9::integer, $10::text, $11::integer)
    ELSE (c.mark_offset, c.mark_node, c.mark_stage, c.contract_id, c.ordinal) <= ($7, $8, $9, $10, $11) END
ORDER BY c.number LIMIT $12
