-- What can be read, and where it is. The runtime reads rows only through the objects that this names.

-- The generation that serves each index. Its revision changes whenever a reader must look at it again.
CREATE OR REPLACE VIEW cindex_internal.serving AS
SELECT g.index_name AS name, d.id, d.objects, d.columns, d.plan, g.id AS generation, d.source, cindex_internal.is_public(d.source) AS public,
  g.uniform, g."offset", s.resets, g.state, g.id::text || '.' || d.revision::text || '.' || g.sampled_rows::text AS revision, d.outdated
FROM cindex_internal.generations AS g
JOIN cindex_internal.definitions AS d ON d.id = g.definition
JOIN cindex_internal.sources AS s ON s.name = d.source
WHERE g.phase = 'serving';

-- Those, and their rollups.
CREATE OR REPLACE VIEW cindex_internal.served AS
SELECT * FROM cindex_internal.serving
UNION ALL
SELECT r.name, r.id, r.objects, r.columns, r.plan, s.generation, s.source, s.public, s.uniform, s."offset", s.resets, s.state, s.revision, s.outdated
FROM cindex_internal.rollups AS r
JOIN cindex_internal.generation_rollups AS t ON t.rollup = r.id AND t.shown
JOIN cindex_internal.serving AS s USING (generation);

-- What every caller may know of each of them.
CREATE OR REPLACE VIEW cindex_internal.served_status AS
SELECT name, "offset", cindex_internal.view_history_from(generation, id) AS history_from FROM cindex_internal.served;

CREATE OR REPLACE VIEW cindex_internal.served_rejects AS
SELECT g.index_name COLLATE "C" AS index_name, r."offset", r.node_id, r.contract_id, r.template_fqn, r.event_type, r.column_name, r.error,
  r.readers, cindex_internal.is_public(d.source) AS public
FROM cindex_internal.rejects AS r
JOIN cindex_internal.generations AS g ON g.id = r.generation AND g.phase = 'serving'
JOIN cindex_internal.definitions AS d ON d.id = g.definition;

-- A reject does not record its observers, so observing shows none.
CREATE OR REPLACE VIEW cindex_internal.scoped_rejects AS
SELECT * FROM cindex_internal.served_rejects
WHERE public OR cindex_internal.sees_row(readers, NULL, (SELECT cindex_internal.scope_list('cindex.parties')), NULL);

CREATE OR REPLACE VIEW cindex._rejects AS
SELECT g.index_name, r."offset", r.node_id, r.contract_id, r.template_fqn, r.event_type, r.column_name, r.error
FROM cindex_internal.rejects AS r JOIN cindex_internal.generations AS g ON g.id = r.generation
WHERE g.phase = 'serving';
