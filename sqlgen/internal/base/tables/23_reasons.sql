-- The words for each reason. They are for people: no routine reads them.

-- It reads no table. It runs as its owner so that a role can read cindex._status with no rights in this schema.
CREATE OR REPLACE FUNCTION cindex_internal.describe(r jsonb, index_name text) RETURNS text
LANGUAGE plpgsql STABLE STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  names CONSTANT text := array_to_string(cindex_internal.texts(r -> 'names'), ', ');
  place CONSTANT text := format('the %s record of contract %s (offset %s, node %s)', r ->> 'event_type', r ->> 'contract_id', r ->> 'offset', r ->> 'node_id');
  scanned CONSTANT text := CASE r ->> 'name' WHEN '*' THEN 'every name' ELSE r ->> 'name' END;
  follow CONSTANT text := ' The tables are kept as they are. To follow PQS as it is now, run `cindex resume --accept-gap`';
BEGIN
  CASE r ->> 'code'
  WHEN 'error' THEN RETURN r ->> 'message';

  -- Why a generation is in its state.
  WHEN 'removed' THEN RETURN format('its filter was removed. Its rows are kept, and are the only copy of any that PQS has pruned. '
    'To go on from them, restore the filter, with renamed_from = "%s" if it has another name', index_name);
  WHEN 'parameters_missing' THEN RETURN format(
    'no value for %s: set each under [params] in the configuration, or in a variable such as CINDEX_PARAM_%s', names, r #>> '{names, 0}');
  WHEN 'some_names_unknown' THEN RETURN format('PQS does not know %s yet', names);
  WHEN 'names_unknown' THEN RETURN format('PQS does not know %s yet; check the name, or upload its package', names);
  WHEN 'source_empty' THEN RETURN CASE r ->> 'source' WHEN 'scan' THEN 'the Scan store' ELSE 'PQS' END || ' has no transaction yet';
  WHEN 'record_failed' THEN RETURN format('%s failed on %s: %s',
    CASE WHEN r ->> 'column' IS NULL THEN '`where`' WHEN r ->> 'column' = '_item' THEN '`each`' ELSE 'column ' || (r -> 'column')::text END, place, r ->> 'error');
  WHEN 'record_deferred' THEN RETURN format('%s needs gojq: run `cindex refresh`', place);
  WHEN 'pruned' THEN RETURN format(
    'PQS no longer has all of its history up to offset %s, and this index needs everything after %s. %s'
    'Restore PQS, or go on without those records: `cindex resume %s --accept-gap`', r ->> 'through', r ->> 'after',
    CASE WHEN (r ->> 'like_squash')::boolean THEN format('If prune_to_offset(%s) did that, no record is lost, but PQS keeps no proof. ', r ->> 'after') END,
    index_name);
  WHEN 'reset_into_expired' THEN RETURN format(
    'PQS was reset into history that retention has removed here, and has pruned some of its own, so its totals '
    'may be wrong. Run `cindex rebuild %s`, or go on as it is with `cindex resume %1$s --accept-gap`', index_name);
  WHEN 'undone_bases' THEN RETURN format('its rollups are not served as current, because they may count rows that a reset of PQS undid. '
    'To count the rows that are left, run `cindex rebuild %s` and then `cindex resume %1$s --carry-rows`', index_name);
  WHEN 'contracts_vanished' THEN RETURN format(
    'PQS no longer has some contracts that are live here, and will never archive them, as when it was reset into history that it had pruned. '
    'To end them, run `cindex resume %s --accept-gap`', index_name);
  WHEN 'maybe_pruned' THEN RETURN format(
    'PQS has been pruned, perhaps as far as offset %s, and this index needs everything after %s. This PQS does not record how far it prunes. '
    'Restore PQS, or go on with what it has: `cindex resume %s --accept-gap`', r ->> 'through', r ->> 'after', index_name);
  WHEN 'reset_into_pruned' THEN RETURN format(
    'PQS was reset into history that it had pruned, so it may lack contracts that are live again. '
    'Restore PQS, or go on with what it has: `cindex resume %s --accept-gap`', index_name);
  WHEN 'revived' THEN RETURN format(
    'a reset of PQS has made contract %s live again after its payload was redacted. The index is served again when PQS archives it. '
    'To go on without it, run `cindex resume %s --accept-gap`', r #>> '{names, 0}', index_name);
  WHEN 'unchecked' THEN RETURN 'PQS may have changed its history; the index is served again when a refresh has compared the two';
  WHEN 'doubted' THEN RETURN 'PQS may hold other records than were read from it; the index is served again when its new version takes over';
  WHEN 'not_copied' THEN RETURN 'the copy of PQS does not have all that it reads yet. Run `cindex ingest pqs`';
  WHEN 'scan_interface' THEN RETURN format('%s is an interface, and Scan serves no interface views. Name the templates that implement it', scanned);
  WHEN 'scan_not_kept' THEN RETURN format('the Scan store does not keep %s yet. Run `cindex ingest scan`', scanned);
  WHEN 'scan_kept_late' THEN RETURN format('the Scan store did not keep %s up to offset %s. Run `cindex ingest scan --reread`, '
    'or do without that history: start_offset = %s', scanned, r ->> 'through', (r ->> 'through')::bigint + 1);

  -- Why a view is not current.
  WHEN 'input_stopped' THEN RETURN format('it reads %s, which is not current', r ->> 'name');
  WHEN 'input_building' THEN RETURN format('it reads the new version of %s, which has yet to take over', r ->> 'name');
  WHEN 'input_replaced' THEN RETURN format('it reads a version of %s that has been replaced; `cindex rebuild %s` moves it on, or says why it cannot', r ->> 'name', index_name);
  WHEN 'inputs_apart' THEN RETURN 'its inputs stand at different offsets; it is served again when a refresh has brought them together';
  WHEN 'groups_noted' THEN RETURN 'its inputs have changed; it is served again when a refresh has computed those groups';
  WHEN 'group_failed' THEN RETURN format('its query failed for the group %s: %s. It goes on when that group''s rows change, or with a corrected query',
    r ->> 'group', r ->> 'error');
  -- Why a source cannot be followed.
  WHEN 'unreadable' THEN RETURN 'its source cannot be read: ' || (r ->> 'message');
  WHEN 'unknown_schema' THEN RETURN format('PQS has schema revision %s, which is newer than any that this cindex knows, and its functions have changed%s. '
    'Upgrade cindex. If PQS''s release notes show that its records mean what they did, run `cindex resume --accept-schema`', r ->> 'revision', ' (new: ' || (r ->> 'unknown') || ')');
  WHEN 'copy_stopped' THEN RETURN '`cindex ingest pqs` has stopped: ' || (r ->> 'message');
  WHEN 'replica_paused' THEN RETURN 'this replica has paused its replay. Resume it with pg_wal_replay_resume(), or read from the primary';
  WHEN 'replica_disconnected' THEN RETURN 'this replica is not streaming from its primary. See its log, or read from the primary';
  WHEN 'scan_rereading' THEN RETURN format(
    'Scan is being read again. The tables are kept as they are, and refreshing goes on when `cindex ingest scan` reaches offset %s.', r ->> 'offset');
  WHEN 'emptied' THEN RETURN format('PQS is empty, and had reached offset %s. Refreshing goes on if it delivers that history again.', r ->> 'offset') || follow;
  WHEN 'history_lost' THEN RETURN format('PQS was reset or seeded again, and cannot deliver its history up to offset %s.', r ->> 'offset') || follow;
  WHEN 'rereading' THEN RETURN format('PQS is reading the ledger again. Refreshing goes on when it reaches offset %s.', r ->> 'offset') || follow;

  -- Why a new version cannot take over.
  WHEN 'view_in_use' THEN RETURN 'a long query or an open transaction is using the view; the next refresh tries again';
  WHEN 'dependents' THEN RETURN (r ->> 'objects') || ', which the new version drops or retypes; change or drop that object, and the next refresh swaps';
  WHEN 'events_owed' THEN RETURN format('webhook %s has yet to deliver events of ended contracts that PQS has pruned, which only the old version has. '
    'It takes over when those are delivered. `cindex resume %s --carry-rows` sends them with null in redefined columns', r ->> 'subscription', index_name);
  WHEN 'empty' THEN RETURN format('it has no rows of its own, and the old version has some. Check its `where` and its parameters with `cindex preview`. '
    'It takes over when it gets a row, or when you run `cindex promote %s`', index_name);
  WHEN 'pruned_rows' THEN RETURN format('PQS has pruned %s of the rows that the old version holds, and %s. Choose: %s'
    '`cindex resume %s --discard-rows` to serve without them; or restore the filter', r ->> 'rows', cindex_internal.describe(r -> 'cause', index_name),
    CASE WHEN r #>> '{cause, code}' <> 'source_changed'
      THEN format('`cindex resume %s --carry-rows` to keep them, with null in new and redefined columns; ', index_name) END, index_name);
  WHEN 'pruned_totals' THEN RETURN format('its rollups hold totals of rows that retention has removed and PQS has pruned, and %s. Choose: '
    '`cindex resume %s --carry-rows` to keep the stored totals that still fit, and count the others from the rows that are left; '
    '`cindex resume %2$s --discard-rows` to count only what PQS still has; or restore the filter',
    cindex_internal.describe(r -> 'cause', index_name), index_name);

  -- The causes of the last two.
  WHEN 'source_changed' THEN RETURN coalesce('`' || (r ->> 'key') || '` changed', 'the source changed');
  WHEN 'readers_changed' THEN RETURN '`readers` changed';
  WHEN 'where_changed' THEN RETURN '`where` changed';
  WHEN 'where_parameter_changed' THEN RETURN 'a parameter of its `where` changed';
  WHEN 'column_redefined' THEN RETURN format('column %s was redefined', r -> 'column');
  WHEN 'start_changed' THEN RETURN 'start_offset changed';
  WHEN 'totals_reset' THEN RETURN 'PQS was reset into those rows';
  WHEN 'totals_unfit' THEN RETURN concat_ws(', and ', 'the stored totals do not fit the rollup ' || nullif(names, ''),
    CASE WHEN (r ->> 'redacted')::boolean THEN 'one of those rows may have been redacted' END);

  -- Why a party's view is out of date.
  WHEN 'party_view_in_use' THEN RETURN format('view %s is out of date: an open transaction is using it', r ->> 'view');
  WHEN 'party_view_failed' THEN RETURN format('view %s is out of date: %s', r ->> 'view', r ->> 'message');
  END CASE;
END $$;
