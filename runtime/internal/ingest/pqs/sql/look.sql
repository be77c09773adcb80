-- Where the open source stands. The row version of transaction $1, and of the latest, show a reset that was replayed.
SELECT to_regtype('contract')::oid, coalesce(latest.ix, -1), coalesce((SELECT ix FROM oldest_checkpoint()), -1), {{if .Modern}}pruned_offset(){{else}}NULL::bigint{{end}},
  coalesce((SELECT concat_ws(' ', xmin, "offset", transaction_id) FROM __transactions WHERE ix = $1 AND ix <= latest.ix), ''),
  (SELECT count(*) FROM __contract_tpe) + (SELECT count(*) FROM __exercise_tpe), pg_is_in_recovery(),
  coalesce(CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_flush_lsn() END - '0/0', 0)::bigint
FROM (SELECT) AS always LEFT JOIN latest_checkpoint() AS latest ON true
