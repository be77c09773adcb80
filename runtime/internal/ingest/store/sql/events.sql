-- Not COPY: while that buffers rows, each comparison of two event ids in their index can
-- search a thousand references to the table's row type.
INSERT INTO __events (pk, tx_ix, event_id, type)
SELECT e.pk, e.ix, (e."offset", e.node_id)::event_id, e.kind::__event_kind
FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::integer[], $5::text[]) e (pk, ix, "offset", node_id, kind)
