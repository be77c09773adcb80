-- One statement for each routine named in $1. None says CASCADE.
SELECT format('DROP ROUTINE %s;', p.oid::regprocedure)
FROM pg_proc p
JOIN pg_namespace n ON n.oid = p.pronamespace
WHERE n.nspname = current_schema() AND p.proname = ANY ($1)
ORDER BY p.oid DESC -- Argument defaults depend on routines created earlier.
