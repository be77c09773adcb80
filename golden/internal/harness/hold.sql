-- Keeps the watermark where it is. In PQS an archive shows on its create before the watermark reaches it.
CREATE FUNCTION __hold() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM __apply_archives(coalesce(OLD.ix, 0), NEW.ix);
  RETURN NULL;
END
$$;
-- Triggers fire in the order of their names, so this one comes before the store's.
CREATE TRIGGER __hold BEFORE UPDATE OF ix ON __watermark FOR EACH ROW EXECUTE FUNCTION __hold();
