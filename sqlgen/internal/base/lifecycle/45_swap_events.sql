-- What readers of events are told when one generation takes over from another.

-- The columns that both have under one name, each as text in the same form.
CREATE OR REPLACE FUNCTION cindex_internal.compared_columns(g cindex_internal.generations, other cindex_internal.generations) RETURNS text[]
LANGUAGE sql STABLE AS $$
  SELECT array_agg(format(CASE own.type WHEN its.type THEN '%I::text' ELSE $q$to_jsonb(%I) #>> '{}'$q$ END, own.held) ORDER BY name COLLATE "C")
  FROM cindex_internal.columns_of(cindex_internal.definition_of(g)) AS own JOIN cindex_internal.columns_of(cindex_internal.definition_of(other)) AS its USING (name)
$$;

-- The reason why new must wait for a webhook, or NULL. It is owed the creates of hidden rows, whose documents only old has.
CREATE OR REPLACE FUNCTION cindex_internal.owed_obstacle(old cindex_internal.generations, new cindex_internal.generations) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
  obstacle jsonb;
BEGIN
  IF (cindex_internal.definition_of(old)).shape ? 'hides_ended' THEN
    EXECUTE format($q$
      SELECT cindex_internal.reason('events_owed', jsonb_build_object('subscription', h.subscription, 'through', max(o._created_at_offset)))
      FROM cindex_internal.current_holds AS h JOIN (SELECT o._contract_id, o._created_at_offset, %s AS item %s AND NOT o._shown) AS o ON o._created_at_offset > h.through
      WHERE h.index_name = $1 AND NOT EXISTS (
        SELECT FROM cindex_internal.deliveries AS d WHERE (d.subscription, d.state, d.kind, d.contract_id) = (h.subscription, 'delivered', 'created', o._contract_id)
          AND cindex_internal.item_of(d.event_id) = o.item)
      GROUP BY h.subscription ORDER BY h.subscription LIMIT 1
    $q$, CASE WHEN (cindex_internal.definition_of(old)).shape ? 'items' THEN 'o._item' ELSE '-1' END, cindex_internal.pruned_rows(old, new)) INTO obstacle USING old.index_name;
  END IF;
  RETURN obstacle;
END $$;

-- Logs how new differs from old, as far as old has read. Readers get the rest from new's rows.
CREATE OR REPLACE FUNCTION cindex_internal.log_swap(old cindex_internal.generations, new cindex_internal.generations) RETURNS void
LANGUAGE sql AS $$
  SELECT cindex_internal.log_changes(old,
    cindex_internal.events_of(old, '_offset <= ' || old."offset"::text, cindex_internal.compared_columns(old, new)),
    cindex_internal.events_of(new, '_offset <= ' || old."offset"::text, cindex_internal.compared_columns(new, old)),
    'discarded', cindex_internal.inexact_through(new.id), (cindex_internal.expiry(new.id)).through,
    CASE
      WHEN cindex_internal.records_obstacle(old, new) IS NOT NULL THEN NULL
      WHEN NOT c.revalued THEN e.through
      WHEN e.through IS NOT NULL AND d.plan ? 'retention' THEN least(e.through, coalesce((cindex_internal.retention_edge(new, NULL)).through, -1)) END,
    CASE WHEN c.revalued THEN e.through END)
  FROM cindex_internal.expiry(old.id) AS e, cindex_internal.definition_of(new) AS d, LATERAL (
    SELECT EXISTS (
      SELECT FROM cindex_internal.columns_of(d) AS n JOIN cindex_internal.columns_of(cindex_internal.definition_of(old)) AS o USING (name)
      WHERE n.expression <> o.expression OR cindex_internal.parameter_changed(n.expression, old, new))) AS c (revalued)
  WHERE old."offset" IS NOT NULL AND (cindex_internal.definition_of(old)).source = d.source
$$;

-- Takes that back, when the swap could not be made in the same transaction.
CREATE OR REPLACE FUNCTION cindex_internal.unlog_swap(before cindex_internal.feeds) RETURNS void
LANGUAGE sql AS $$
  DELETE FROM cindex_internal.corrections WHERE feed = before.name AND number > before.corrected;
  UPDATE cindex_internal.feeds SET corrected = before.corrected WHERE name = before.name
$$;
