-- Notes what the template and view rows that are about to be written change about earlier records.
-- Being lateral, it probes indexes whatever the statistics say.
INSERT INTO __revisions (ix, kind, name, first_offset, last_offset, new_view)
SELECT late.ix, earlier.kind, earlier.name, min(t."offset"), max(t."offset"), earlier.new_view
FROM unnest($1::text[], $2::bigint[], $3::bigint[]) late (contract_id, tpe_pk, ix)
JOIN __contract_tpe added ON added.pk = late.tpe_pk
CROSS JOIN LATERAL (
    SELECT CASE WHEN c.divulged_only THEN 'activated' ELSE 'viewed' END, tpe.template_fqn, c.created_at_ix,
           CASE WHEN NOT c.divulged_only THEN added.template_fqn END
    FROM __contracts c JOIN __contract_tpe tpe ON tpe.pk = c.tpe_pk
    WHERE c.contract_id = late.contract_id
      AND (c.divulged_only OR tpe.payload_type = 'interface'
           AND (added.template_fqn < tpe.template_fqn OR added.template_fqn < tpe.template_fqn COLLATE "C"))
    UNION ALL
    SELECT 'identified', tpe.choice_fqn, e.exercised_at_ix, NULL
    FROM __exercises e JOIN __exercise_tpe tpe ON tpe.pk = e.tpe_pk
    WHERE e.contract_id = late.contract_id AND e.contract_tpe_pk = late.tpe_pk
      AND NOT EXISTS (SELECT FROM __contracts c WHERE c.contract_id = late.contract_id AND c.tpe_pk = late.tpe_pk)
    OFFSET 0
) earlier (kind, name, ix, new_view)
JOIN __transactions t ON t.ix = earlier.ix
GROUP BY late.ix, earlier.kind, earlier.name, earlier.new_view
ORDER BY late.ix
