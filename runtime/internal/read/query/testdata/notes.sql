-- A synthetic index of 20,000 rows with the shape that the catalog describes, beside one row of an older generation.
CREATE SCHEMA cindex_internal;

CREATE TABLE cindex_internal.notes_rows AS
SELECT 2 AS _generation, n::bigint AS _offset, 0 AS _node_id,
  CASE n WHEN 1 THEN '{alice}' WHEN 2 THEN '{alice,"b\"o,b"}' WHEN 3 THEN '{}' ELSE '{carol}' END::text[] AS _readers,
  nullif(n % 5000, 0) * 0.5 AS amount, 'n' || n AS owner, n % 2 = 0 AS even,
  timestamptz '2026-01-01Z' + n * interval '1 second' AS at, jsonb_build_object('n', n::text) AS body
FROM generate_series(1, 20000) AS n;
INSERT INTO cindex_internal.notes_rows (_generation, _offset, _node_id, _readers) VALUES (1, 0, 0, '{alice}');
CREATE INDEX ON cindex_internal.notes_rows (_offset, _node_id);
CREATE INDEX ON cindex_internal.notes_rows (amount, _offset, _node_id);
ANALYZE cindex_internal.notes_rows;

CREATE TABLE cindex_internal.relations AS
SELECT 'notes' AS name, 'exercises' AS kind, 2 AS generation, 'notes_rows' AS view_name, '{_offset,_node_id}'::text[] AS key,
  20000::bigint AS "offset", 0 AS resets, 'a' AS revision, 'pqs' AS source,
  '{"indexes": [["amount"]], "relations": [{"name": "alike", "to": "notes", "on": [{"column": "even", "target": "even"}]},
    {"name": "tally", "to": "tallies", "on": [{"column": "even", "target": "even"}]}]}'::jsonb AS plan,
  jsonb_agg(
    jsonb_build_object('name', attname, 'sql_name', attname, 'not_null', attname LIKE '\_%',
      'type', replace(atttypid::regtype::text, 'timestamp with time zone', 'timestamptz'))
    ORDER BY attnum
  ) AS columns
FROM pg_attribute
WHERE attrelid = 'cindex_internal.notes_rows'::regclass AND attnum > 1;

-- A rollup whose groups are hard to tell apart: nulls, lists, and jsonb values that sort as equals.
CREATE TABLE cindex_internal.tallies_rows AS
SELECT 2 AS _generation, tag::jsonb, even, list::text[], row_number() OVER () AS n
FROM unnest(ARRAY['"1.0"', '"1.00"', '1', 'true', '"true"', '{"a": 1}', NULL]) AS tag,
  unnest(ARRAY[true, false, NULL]) AS even, unnest(ARRAY['{}', '{"a,b"}', NULL]) AS list;

INSERT INTO cindex_internal.relations
VALUES ('tallies', 'rollup', 2, 'tallies_rows', '{tag,even,list}', 20000, 0, 'a', 'pqs', '{"index": "notes"}', '[
  {"name": "tag", "sql_name": "tag", "type": "jsonb"}, {"name": "even", "sql_name": "even", "type": "boolean"},
  {"name": "list", "sql_name": "list", "type": "text[]"}, {"name": "n", "sql_name": "n", "type": "bigint"}]');

CREATE TABLE cindex_internal.generations AS SELECT 2 AS id, 20000::bigint AS documents;
CREATE VIEW cindex_internal.notes_scoped AS SELECT * FROM cindex_internal.notes_rows WHERE _readers && current_setting('cindex.parties')::text[];
CREATE VIEW cindex_internal.tallies_scoped AS SELECT * FROM cindex_internal.tallies_rows WHERE false;
