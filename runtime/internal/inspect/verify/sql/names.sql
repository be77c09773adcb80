-- The names in $1, with each rollup's replaced by that of its index. NULL for none.
SELECT array_agg(coalesce(r.plan ->> 'index', given.name))
FROM unnest($1::text[]) AS given (name)
LEFT JOIN cindex_internal.served AS r ON r.name = given.name
