-- Those of the names in $2 that are columns of the open source's type $1. PQS 3.4 lacks some.
SELECT ARRAY(SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid = to_regclass($1) AND attname = ANY ($2::text[]) ORDER BY attnum)
