-- What a rollup's table holds for generation $1.
SELECT to_jsonb(p.*) FROM cindex_internal.{{.}} AS p WHERE p._generation = $1::integer
