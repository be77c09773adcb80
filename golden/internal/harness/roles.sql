-- Neither role is a superuser. The passwords guard nothing but a throwaway cluster on loopback.
DO $$
BEGIN
  CREATE ROLE pqs_owner LOGIN PASSWORD 'pqs_owner';
  CREATE ROLE indexer LOGIN PASSWORD 'indexer';
  ALTER ROLE pqs_owner SET search_path = ledger;
EXCEPTION WHEN duplicate_object THEN
  -- The cluster was kept from an earlier run.
END
$$;
