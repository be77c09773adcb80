-- The template and view rows of some contracts. Being lateral, it probes an index whatever the statistics say.
SELECT id, c.tpe_pk, c.divulged_only, c.archived_at_ix IS NOT NULL
FROM unnest($1::text[]) id, LATERAL (SELECT * FROM __contracts WHERE contract_id = id OFFSET 0) c
