-- Who may see what. The server's scoped views and the views of parties' roles all call these, and nothing else decides it.
-- A body that follows RETURN is bound when it is created, so the search_path of a party's role cannot redirect it.

-- Whether one and the same of the parties is both an observer and a reader.
CREATE OR REPLACE FUNCTION cindex_internal.observes(readers text[], observers text[], parties text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 1
RETURN EXISTS (SELECT FROM unnest(observers) AS party WHERE party = ANY (parties) AND party = ANY (readers));

-- Whether a row is shown to a caller who reads as some parties, and observes as others. Either list may be NULL.
-- Unlike &&, arrayoverlap uses no database index. The planner cannot see the server's settings, so that choice is left to the query.
CREATE OR REPLACE FUNCTION cindex_internal.sees_row(readers text[], observers text[], reading text[], observing text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN arrayoverlap(readers, reading) OR cindex_internal.observes(readers, observers, observing);

-- Whether a group of a rollup is, given the party in its visible_to column.
CREATE OR REPLACE FUNCTION cindex_internal.sees_total(viewer text, reading text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN viewer = ANY (reading);

-- True wherever sees_row is, in the form that the database index of audiences serves.
CREATE OR REPLACE FUNCTION cindex_internal.may_see(readers text[], parties text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN readers::varchar(255)[] COLLATE "C" && parties::varchar(255)[];

GRANT EXECUTE ON FUNCTION cindex_internal.observes, cindex_internal.sees_row, cindex_internal.sees_total, cindex_internal.may_see TO PUBLIC;

-- One of the two lists of a caller of the server: cindex.parties or cindex.observers. Without them, a scoped view shows nothing.
CREATE OR REPLACE FUNCTION cindex_internal.scope_list(setting text) RETURNS text[]
LANGUAGE sql STABLE PARALLEL SAFE RETURN nullif(nullif(current_setting(setting, true), '')::text[], ARRAY[]::text[]);
