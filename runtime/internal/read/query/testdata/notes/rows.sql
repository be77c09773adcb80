-- A synthetic index of {rows} rows, beside one row of an older generation.
INSERT INTO {notes} (_generation, _offset, _node_id, _contract_id, _template_fqn, _readers, _observers)
SELECT generation, 0, 0, 'c0', 'app:Main:Note', '{alice}', '{}' FROM cindex_internal.served WHERE name = 'notes';
SELECT cindex_internal.rebuild('notes');

INSERT INTO {notes} (_generation, _offset, _node_id, _contract_id, _template_fqn, _readers, _observers, amount, owner, even, round, at, body)
SELECT generation, n, 0, 'c' || n, 'app:Main:Note',
  CASE n WHEN 1 THEN '{alice}' WHEN 2 THEN '{alice,"b\"o,b"}' WHEN 3 THEN '{}' ELSE '{carol}' END::text[], '{}',
  nullif(n % 5000, 0) * 0.5, 'n' || n, n % 2 = 0, n, timestamptz '2026-01-01Z' + n * interval '1 second', jsonb_build_object('n', n::text)
FROM cindex_internal.served, generate_series(1, {rows}) AS n WHERE name = 'notes';

-- Groups that are hard to tell apart: nulls, lists, and jsonb values that sort as equals.
INSERT INTO {tags} (_generation, _offset, _node_id, _contract_id, _template_fqn, _readers, _observers, tag, even, list, weight)
SELECT generation, row_number() OVER (), 0, 'c', 'app:Main:Note', '{alice}', '{}', tag::jsonb, even, list::jsonb, row_number() OVER ()
FROM cindex_internal.served, unnest(ARRAY['"1.0"', '"1.00"', '1', 'true', '"true"', '{"a": 1}', NULL]) AS tag,
  unnest(ARRAY[true, false, NULL]) AS even, unnest(ARRAY['[]', '["a,b"]', NULL]) AS list
WHERE name = 'tags';
