-- Has the indexes wait with their rows until the emptied store is back where they stand.
UPDATE cindex_internal.sources SET type_oid = NULL WHERE name = 'scan'
