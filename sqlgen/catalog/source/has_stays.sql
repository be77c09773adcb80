-- Whether the open source keeps a row for each stay of a contract on a synchronizer.
SELECT to_regprocedure('activations(text,bigint,bigint)') IS NOT NULL
