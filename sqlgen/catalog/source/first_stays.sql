-- Each contract of a name once, where it was first seen. No public function gives all the stays of a contract, so this reads the one beneath them.
{record}
FROM __contracts({name}) AS f LEFT JOIN LATERAL (
  SELECT * FROM __contracts({name}) AS s
  WHERE s.contract_id = f.contract_id AND s.tpe_pk = f.tpe_pk AND s.archived_at_ix IS NOT NULL AND s.archived_at_offset >= f.activated_at_offset
  ORDER BY s.archived_at_offset LIMIT 1
) AS z ON true
WHERE NOT EXISTS (SELECT FROM __contracts({name}) AS s WHERE s.contract_id = f.contract_id AND s.tpe_pk = f.tpe_pk AND ({rank s}) < ({rank f}) OFFSET 0)
