-- Whether generation $1 has been given its database indexes.
SELECT EXISTS (SELECT FROM cindex_internal.generations WHERE id = $1 AND indexed IS NOT NULL)
