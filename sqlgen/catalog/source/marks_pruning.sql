-- Whether the open source says how far it has pruned. In PQS 3.4, holes in the transaction numbers are the only trace.
SELECT to_regprocedure('pruned_offset()') IS NOT NULL
