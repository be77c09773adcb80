-- The stays of some contracts, for their templates and views. Being lateral, it probes an index whatever the statistics say.
SELECT id, c.tpe_pk, c.divulged_only, c.archived_at_ix IS NULL, c.assigned, c.unassigned, coalesce(c.synchronizer_id, ''), coalesce(c.reassignment_counter, 0)
FROM unnest($1::text[]) id, LATERAL (SELECT * FROM __contracts WHERE contract_id = id OFFSET 0) c
