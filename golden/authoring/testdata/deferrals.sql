-- Notes each record that a refresh function hands to gojq. The status only counts them.
CREATE TABLE public.deferrals (contract_id text);

CREATE FUNCTION public.note_deferral() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO public.deferrals VALUES (NEW.contract_id);
  RETURN NULL;
END $$;

CREATE TRIGGER note_deferral AFTER INSERT ON cindex_internal.problems
FOR EACH ROW WHEN (NEW.failure ? 'deferred') EXECUTE FUNCTION public.note_deferral();
