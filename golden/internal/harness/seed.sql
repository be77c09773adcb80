-- Turns the store's only transaction into PQS's seed, which has ix 0, no id and no time.
DO $$
BEGIN
  ASSERT (SELECT count(*) = 1 FROM __transactions), 'a seed needs an empty store';
  ASSERT NOT EXISTS (SELECT FROM __events WHERE type <> 'create') AND NOT EXISTS (SELECT FROM __contracts WHERE divulged_only),
    'a seed holds active contracts only';
  UPDATE __transactions SET ix = 0, transaction_id = NULL, effective_at = NULL;
  UPDATE __events SET tx_ix = 0;
  UPDATE __contracts SET created_at_ix = 0;
  PERFORM __publish_watermark();
END
$$;
