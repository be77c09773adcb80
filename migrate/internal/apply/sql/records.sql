-- What the catalog holds that neither the ledger nor the folder does.
SELECT format(words, n) FROM (VALUES
  ('rows that a reset set aside (%s)', (SELECT count(*) FROM cindex_internal.set_aside)),
  ('the list of records that `cindex redact` erased (%s): a new installation would store them again', (SELECT count(*) FROM cindex_internal.redactions WHERE by_hand)),
  ('the places of webhooks (%s): a new installation starts them afresh', (SELECT count(*) FROM cindex_internal.webhooks)),
  ('deliveries that are pending or dead (%s)', (SELECT count(*) FROM cindex_internal.deliveries WHERE state IN ('pending', 'dead'))),
  ('organisations (%s), with their roles', (SELECT count(*) FROM cindex_internal.organisations)),
  ('entries of the audit log (%s)', (SELECT count(*) FROM cindex_internal.audit))
) AS held (words, n) WHERE n > 0
