-- Leaves each index that is served as a refresh to offset {rows} would.
DO $$
BEGIN
  PERFORM cindex_internal.recount(g), cindex_internal.move(g.id, 'live') FROM cindex_internal.generations AS g WHERE phase = 'serving';
  UPDATE cindex_internal.generations SET "offset" = {rows} WHERE phase = 'serving';
  WHILE cindex_internal.build_index(NULL) LOOP
  END LOOP;
END $$;
ANALYZE;
