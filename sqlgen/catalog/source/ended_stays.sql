-- Each stay of a name, with its end and its contract's first stay.
{record}
FROM __contracts({name}) AS z JOIN LATERAL (
  SELECT * FROM __contracts({name}) AS s WHERE s.contract_id = z.contract_id AND s.tpe_pk = z.tpe_pk ORDER BY {rank s} LIMIT 1
) AS f ON f.activated_at_offset <= z.deactivated_at_offset
