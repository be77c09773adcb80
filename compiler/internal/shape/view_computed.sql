-- The view cindex.{{.Name}} shows this.
CREATE OR REPLACE VIEW cindex_internal.%1$s_rows AS SELECT v.*, %2$s AS _generation FROM (%3$s) AS v;

-- The same query, over the rows of the transaction's scope.
CREATE OR REPLACE VIEW cindex_internal.%1$s_scoped AS SELECT v.*, %2$s AS _generation FROM (%4$s) AS v;
