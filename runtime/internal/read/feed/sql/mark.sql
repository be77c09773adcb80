-- A value that changes whenever there may be new events, or a subscription has changed.
SELECT concat(
  (SELECT string_agg(concat(id, ':', "offset", ':', state), ',' ORDER BY id) FROM cindex_internal.generations WHERE phase = 'serving'),
  '/', (SELECT count(*) FROM cindex_internal.rewinds),
  '/', (SELECT sum(corrected) FROM cindex_internal.feeds),
  '/', (SELECT sum(revision) FROM cindex_internal.subscriptions))
