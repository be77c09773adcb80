-- The newest active contracts of one template, published or not.
SELECT contract_id, payload
FROM __contracts($1)
WHERE archived_at_ix IS NULL AND NOT divulged_only AND payload IS NOT NULL
ORDER BY created_at_ix DESC, create_event_pk
LIMIT $2
