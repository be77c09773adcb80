-- Reading and writing a generation's coverage.

-- The offsets above one and up to another. A NULL "after" is the beginning, and a NULL "through" gives none.
CREATE OR REPLACE FUNCTION cindex_internal.offsets(after bigint, through bigint) RETURNS int8range
LANGUAGE sql IMMUTABLE AS $$
  SELECT CASE WHEN through > coalesce(after, -1) THEN int8range(coalesce(after, -1), through, '(]') ELSE 'empty' END
$$;

-- Says how the rows of some offsets were obtained, in place of what was said before.
CREATE OR REPLACE FUNCTION cindex_internal.cover(generation_id integer, span int8range, how text, lacking text[] DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF isempty(span) THEN
    RETURN;
  END IF;
  -- Two gaps that overlap are one. Two that only touch are not: the live contracts are known where they meet.
  SELECT range_merge(multirange(span) + coalesce(range_agg(c.offsets), multirange(span))) INTO span FROM cindex_internal.coverage AS c
  WHERE c.generation = generation_id AND CASE how
    WHEN 'missing' THEN c.origin IN ('missing', 'seeded') AND c.offsets && span
    WHEN 'exact' THEN c.origin = 'exact' AND (c.offsets && span OR c.offsets -|- span) END;
  WITH cut AS (DELETE FROM cindex_internal.coverage WHERE generation = generation_id AND origin <> 'expired' AND offsets && span RETURNING *)
  INSERT INTO cindex_internal.coverage (generation, offsets, origin, lacks)
  SELECT generation_id, rest, cut.origin, cut.lacks FROM cut, unnest(multirange(cut.offsets) - multirange(span)) AS rest
  UNION ALL
  SELECT generation_id, span, how, lacking;
END $$;

-- Says that everything after an offset, or after -1, is yet to be read.
CREATE OR REPLACE FUNCTION cindex_internal.uncover(generation_id integer, after bigint) RETURNS void
LANGUAGE sql AS $$ SELECT cindex_internal.cover(generation_id, int8range(after, NULL, '()'), 'exact') $$;

-- The highest offset whose rows did not come exactly from the source as it is now, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.inexact_through(generation_id integer) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (SELECT max(upper(offsets)) - 1 FROM cindex_internal.coverage WHERE generation = generation_id AND origin IN ('seeded', 'carried', 'missing'));
END $$;

-- The ranges of which a generation may lack records.
CREATE OR REPLACE VIEW cindex_internal.gaps AS
SELECT generation, offsets, origin, nullif(lower(offsets) - 1, -1) AS after, upper(offsets) - 1 AS through
FROM cindex_internal.coverage WHERE origin IN ('seeded', 'missing');

-- What retention has removed from each generation on which it has run.
CREATE OR REPLACE VIEW cindex_internal.expiries AS
SELECT generation, upper(offsets) - 1 AS through, oldest_row, doubts, extremes_through FROM cindex_internal.coverage WHERE origin = 'expired';

-- The same for one generation. Where retention has not run, the offsets are NULL and there are no doubts.
CREATE OR REPLACE FUNCTION cindex_internal.expiry(generation_id integer) RETURNS cindex_internal.expiries
LANGUAGE sql STABLE AS $$
  SELECT generation_id, e.through, e.oldest_row, coalesce(e.doubts, ARRAY[]::text[]), e.extremes_through
  FROM (SELECT) AS one LEFT JOIN cindex_internal.expiries AS e ON e.generation = generation_id
$$;

-- Stores that. A "through" of -1 says that nothing has expired.
CREATE OR REPLACE FUNCTION cindex_internal.set_expiry(e cindex_internal.expiries) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  span CONSTANT int8range := cindex_internal.offsets(NULL, e.through);
BEGIN
  IF isempty(span) THEN
    DELETE FROM cindex_internal.coverage WHERE generation = e.generation AND origin = 'expired';
    RETURN;
  END IF;
  UPDATE cindex_internal.coverage SET offsets = span, oldest_row = e.oldest_row, doubts = e.doubts, extremes_through = e.extremes_through
  WHERE generation = e.generation AND origin = 'expired';
  IF NOT FOUND THEN
    INSERT INTO cindex_internal.coverage (generation, offsets, origin, oldest_row, doubts, extremes_through)
    VALUES (e.generation, span, 'expired', e.oldest_row, e.doubts, e.extremes_through);
  END IF;
END $$;

-- Raises unless a generation knows how it stood at an offset. It runs as its owner, so that as_of needs
-- rights only on the rows. The as_of of the version before calls it during an upgrade, so its signature never changes.
CREATE OR REPLACE FUNCTION cindex_internal.answerable(generation_id integer, at_offset bigint) RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  g cindex_internal.generations;
  cause text;
BEGIN
  SELECT * INTO STRICT g FROM cindex_internal.generations WHERE id = generation_id;
  cause := CASE
    WHEN at_offset IS NULL OR at_offset < 0 THEN 'that is no offset'
    WHEN g.doubted THEN 'PQS has changed, and the index is being rebuilt'
    WHEN at_offset > coalesce(g."offset", -1) THEN coalesce('it has read only up to offset ' || g."offset", 'it has read nothing yet')
    WHEN at_offset < (SELECT d.start_offset - 1 FROM cindex_internal.definitions AS d WHERE d.id = g.definition) THEN 'that is before its start_offset'
    ELSE (
      SELECT format('%s its history before offset %s', CASE c.origin WHEN 'expired' THEN 'retention has removed' ELSE 'PQS had pruned' END, upper(c.offsets) - 1)
      FROM cindex_internal.coverage AS c
      WHERE c.generation = g.id AND c.origin IN ('expired', 'seeded', 'missing') AND c.offsets @> at_offset AND at_offset < upper(c.offsets) - 1
      ORDER BY c.origin <> 'expired' LIMIT 1)
  END;
  IF cause IS NOT NULL THEN
    RAISE 'index % cannot be read as of offset %: %', g.index_name, at_offset, cause USING ERRCODE = 'CX003';
  END IF;
  RETURN true;
END $$;
