-- Whether the open source, named $2, may lack some of the history from offset $1 on. For NULL it lacks none.
SELECT CASE WHEN $1::bigint IS NULL THEN false ELSE
  coalesce(oldest_offset() > $1::bigint, true) OR NOT cindex_internal.history_holds(name)
  OR coalesce(greatest(cindex_internal.surely_whole_after(), lost_through, traceless_through) >= $1::bigint, false) END
FROM cindex_internal.sources WHERE name = $2::text
