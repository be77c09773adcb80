-- The roles that the dumps name. Tests in other databases of the cluster may be creating them too.
DO $$
DECLARE
  name text;
BEGIN
  FOREACH name IN ARRAY ARRAY['upgrade_alice', 'upgrade_observer', 'upgrade_analyst'] LOOP
    BEGIN
      EXECUTE format('CREATE ROLE %I LOGIN PASSWORD %1$L', name);
    EXCEPTION WHEN duplicate_object OR unique_violation THEN
      NULL;
    END;
    EXECUTE format('GRANT CONNECT, CREATE ON DATABASE %I TO %I', current_database(), name);
  END LOOP;
END $$;
