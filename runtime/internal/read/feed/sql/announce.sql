-- Has retention wait for a webhook. Once its subscription is stored, that decides how long.
INSERT INTO cindex_internal.holds (subscription, index_name) SELECT $1, unnest($2::text[])
ON CONFLICT (subscription, index_name) DO UPDATE SET ends_at = NULL
WHERE NOT EXISTS (SELECT FROM cindex_internal.subscriptions WHERE name = $1)
